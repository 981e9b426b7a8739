"""The files that a path, a folder or a glob stands for, and the reader of each."""

import glob
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cisa_text.data.readers import BUILT_IN
from cisa_text.data.readers.contract import Reader
from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry


class Readers:
    """Plugins are loaded only for a suffix that no built-in reader knows, since they may take seconds to import."""

    def __init__(self, plugin_files: Sequence[str]) -> None:
        self._plugin_files = plugin_files
        self._built_in = _by_suffix(BUILT_IN)

    def knows(self, path: Path) -> bool:
        return _suffix(path) in self._built_in or _suffix(path) in self._all

    def of(self, path: Path) -> type[Reader]:
        if not self.knows(path):
            raise InputError(f"Cannot read {path}. Give a file whose name ends in one of {', '.join(self._all)}.")
        return self._built_in.get(_suffix(path)) or self._all[_suffix(path)]

    @cached_property
    def _all(self) -> dict[str, type[Reader]]:
        plugins = Registry(self._plugin_files, built_in=False)  # the built-in methods would import torch
        return self._built_in | _by_suffix([provided.cls for provided in plugins.all("reader")])


def find_files(location: str, readers: Readers) -> list[Path]:
    path = Path(location).expanduser()
    if path.is_file():
        return [path]
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    # glob passes over hidden files. Excel's lock files start with ~$.
    matches = [Path(match) for match in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    files = [match for match in matches if match.is_file() and not match.name.startswith("~$") and readers.knows(match)]
    if not files:
        fault = f"Nothing in {location} can be read as a table" if matches else f"There is no file {location}"
        raise InputError(f"{fault}. Check the path given to --data.")
    return files


def names_of(paths: Sequence[Path]) -> dict[Path, str]:
    """Each distinct file's name without its suffixes, and with its folder's where other folders use that name too."""
    distinct = {path.resolve(): path for path in paths}.values()
    places = {path: (path.absolute().parent, _without_gz(path).stem) for path in distinct}
    uses = Counter(stem for _, stem in set(places.values()))
    return {path: stem if uses[stem] == 1 else f"{folder.name}/{stem}" for path, (folder, stem) in places.items()}


def _by_suffix(readers: Sequence[type[Reader]]) -> dict[str, type[Reader]]:
    return {suffix: reader for reader in readers for suffix in reader.suffixes}


def _without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _suffix(path: Path) -> str:
    return _without_gz(path).suffix.lower()
