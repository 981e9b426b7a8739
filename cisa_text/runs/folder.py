"""The run folder. An earlier run in it stays whole until its replacement is."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from cisa_text.atomic import SCRATCH, discard, flush, scratch_in
from cisa_text.errors import InputError

MODEL, CONFIG, METRICS = "model", "config.yaml", "metrics.json"
PARTS = (MODEL, CONFIG, METRICS)  # what a run cannot do without
REPORT, PHI, TRAINED_ON = "report.html", "phi.json", "trained-on.npy"
WRITTEN = (REPORT, PHI, TRAINED_ON, *PARTS)
CHECKPOINT = "checkpoint"  # a folder, which is there while the run is unfinished
STATE = "state.safetensors"
LOCK = ".lock"
DEFAULT_PARENT = Path("runs")


def is_run(folder: Path) -> bool:
    return all((folder / part).exists() for part in PARTS)


def is_unfinished(folder: Path) -> bool:
    config = folder / CHECKPOINT / CONFIG
    return config.is_file() and config.read_bytes().startswith(b"format_version")


@contextmanager
def claim(output: str | None, overwrite: bool, resume: bool = False) -> Iterator[Path]:
    with holding(output, "run") as folder:
        _refuse_to_replace(folder, overwrite or resume)
        yield folder


@contextmanager
def holding(output: str | None, kind: str) -> Iterator[Path]:
    """Hold `output`, or a new folder named after `kind`, for one writer. One that fails leaves no empty folder."""
    with ExitStack() as stack:
        try:
            folder = Path(output).expanduser() if output else _new_folder(kind)
            if not (output and folder.exists()):
                folder.mkdir(parents=True, exist_ok=True)
                stack.callback(_remove_if_empty, folder)
            stack.enter_context(FileLock(folder / LOCK, timeout=0))
        except Timeout:
            raise InputError(f"Another run is writing to {output}. Choose another --output.") from None
        except OSError as error:
            raise InputError(
                f"Cannot write to {output or DEFAULT_PARENT}: {error.strerror}. Choose another --output."
            ) from None
        stack.callback(_remove_lock, folder)
        for leftover in folder.glob(f"{SCRATCH}*"):
            shutil.rmtree(leftover)
        yield folder


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """A scratch folder for the parts, which move into place once all are written."""
    with scratch_in(folder) as scratch:
        yield scratch
        flush(scratch)
        discard(folder / MODEL)
        for part in sorted(scratch.iterdir(), key=lambda part: WRITTEN.index(part.name)):
            part.replace(folder / part.name)
    discard(folder / CHECKPOINT)


def _refuse_to_replace(folder: Path, asked: bool) -> None:
    if (folder / CHECKPOINT / STATE).exists() and not asked:
        raise InputError(
            f"{folder} holds an unfinished run. Add --resume to continue it, or --overwrite to replace it."
        )
    if is_run(folder) and not asked:
        raise InputError(f"{folder} already holds a run. Choose another --output, or add --overwrite to replace it.")
    ours = (*WRITTEN, CHECKPOINT) if is_unfinished(folder) else WRITTEN if is_run(folder) else ()
    if taken := [part for part in (*WRITTEN, CHECKPOINT) if part not in ours and (folder / part).exists()]:
        raise InputError(f"{folder} is not a run, and its {taken[0]} would be lost. Choose another --output.")


def _new_folder(kind: str) -> Path:
    for number in count(1):
        with suppress(FileExistsError):
            (folder := DEFAULT_PARENT / f"{kind}-{number}").mkdir(parents=True)
            break
    return folder


def _remove_lock(folder: Path) -> None:
    with suppress(OSError):  # Windows removes it on release
        (folder / LOCK).unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
