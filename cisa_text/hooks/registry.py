"""Find the plugins, when a run first needs one."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple, get_args

import pluggy

from cisa_text.errors import InputError, choices, first_line
from cisa_text.hooks import specs

Kind = Literal["method", "transform", "reader", "observer"]


class Provided(NamedTuple):
    cls: Any
    package: str


class Registry:
    def __init__(self, files: Iterable[str] = (), built_in: bool = True) -> None:
        """The installed plugins, and those in loose `files`."""
        self._provided: dict[Kind, list[Provided]] = defaultdict(list)
        self.failures: list[str] = []
        # One by one, so that a broken plugin stops only the runs that need it.
        for entry in entry_points(group=specs.PROJECT):
            package = entry.dist.name if entry.dist else entry.value
            if package == "cisa-text" and not built_in:
                continue
            try:
                self._add(entry.load(), package)
            except (Exception, SystemExit) as error:
                self.failures.append(f"The plugin {entry.value} of {package} failed to load: {first_line(error)}")
        for file in files:
            try:
                self._add(_import(Path(file).expanduser()), file)
            except (Exception, SystemExit) as error:
                raise InputError(f"The plugin {file} failed to load: {first_line(error)}") from error

    def all(self, kind: Kind) -> list[Provided]:
        return self._provided[kind]

    def find(self, kind: Kind, name: str) -> Any:
        found = [provided for provided in self.all(kind) if provided.cls.name == name]
        if not found:
            known = choices(name, sorted(provided.cls.name for provided in self.all(kind)))
            raise InputError(" ".join([f"There is no {kind} {name!r}.", known, *self.failures]))
        if len(found) > 1:
            packages = " and ".join(provided.package for provided in found)
            raise InputError(f"{packages} each provide a {kind} {name!r}. Uninstall or rename all but one.")
        return found[0].cls

    def _add(self, module: object, package: str) -> None:
        if (version := getattr(module, "CISA_TEXT_API", specs.API_VERSION)) != specs.API_VERSION:
            raise ValueError(f"it was written for API version {version}, and this is version {specs.API_VERSION}.")
        manager = pluggy.PluginManager(specs.PROJECT)
        manager.add_hookspecs(specs)
        manager.register(module)
        manager.check_pending()
        provided = {
            kind: [cls for classes in getattr(manager.hook, f"register_{kind}s")() for cls in classes]
            for kind in get_args(Kind)
        }
        if not any(provided.values()):
            raise ValueError("it registers nothing. Add a function such as register_methods, marked @hookimpl.")
        for cls in provided["method"] + provided["transform"]:
            if not (isinstance(cls, type) and isinstance(getattr(cls, "name", None), str)):
                raise ValueError(f"{cls!r} must be a class with a `name`.")
        for kind, classes in provided.items():
            self._provided[kind] += [Provided(cls, package) for cls in classes]


def _import(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"cisa_text_plugin_{path.stem}", path)
    if not (spec and spec.loader and path.is_file()):
        raise ValueError("there is no such .py file.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
