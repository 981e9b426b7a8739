"""Changes to files that a kill or a power cut never leaves half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SCRATCH = ".unfinished-"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=folder, prefix=SCRATCH) as scratch:
        yield Path(scratch)


@contextmanager
def replacing(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Where to write what then takes the place of `path`. An earlier file stays until the new one is whole."""
    with scratch_in(within or path.parent) as scratch:
        yield scratch / path.name
        flush(scratch)
        (scratch / path.name).replace(path)


def write_whole(path: Path, contents: bytes) -> None:
    with replacing(path) as new:
        new.write_bytes(contents)


def flush(folder: Path) -> None:
    """Onto the disk, so that no power cut leaves a renamed file without its contents."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def discard(part: Path) -> None:
    """In one step, so that a kill never leaves half of it."""
    if part.exists():
        with scratch_in(part.parent) as scratch:
            part.replace(scratch / part.name)
