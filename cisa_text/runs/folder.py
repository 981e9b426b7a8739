"""The run folder. An earlier run in it stays whole until its replacement is."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from cisa_text.errors import InputError

MODEL, CONFIG, METRICS = "model", "config.yaml", "metrics.json"
PARTS = (MODEL, CONFIG, METRICS)
LOCK = ".lock"
DEFAULT_PARENT = Path("runs")


def is_run(folder: Path) -> bool:
    return all((folder / part).exists() for part in PARTS)


@contextmanager
def claim(output: str | None, overwrite: bool) -> Iterator[Path]:
    """Hold the folder for one run. A run that fails leaves no empty folder behind."""
    with ExitStack() as stack:
        try:
            folder = Path(output).expanduser() if output else _new_folder()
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
        _refuse_to_replace(folder, overwrite)
        yield folder


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """A scratch folder for the parts, which move into place once all are written."""
    with TemporaryDirectory(dir=folder, prefix=".unfinished-") as scratch:
        yield Path(scratch)
        if (folder / MODEL).exists():
            shutil.move(folder / MODEL, Path(scratch) / "replaced")
        for part in PARTS:
            (Path(scratch) / part).replace(folder / part)


def _refuse_to_replace(folder: Path, overwrite: bool) -> None:
    if is_run(folder):
        if not overwrite:
            raise InputError(
                f"{folder} already holds a run. Choose another --output, or add --overwrite to replace it."
            )
    elif taken := [part for part in PARTS if (folder / part).exists()]:
        raise InputError(f"{folder} is not a run, and its {taken[0]} would be lost. Choose another --output.")


def _new_folder() -> Path:
    for number in count(1):
        with suppress(FileExistsError):
            (folder := DEFAULT_PARENT / f"run-{number}").mkdir(parents=True)
            break
    return folder


def _remove_lock(folder: Path) -> None:
    with suppress(OSError):  # Windows removes it on release
        (folder / LOCK).unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
