"""Find the installed plugins, when a run first needs one."""

from importlib.metadata import entry_points

import pluggy

from cisa_text.errors import InputError, choices, first_line
from cisa_text.hooks import specs


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(specs.PROJECT)
        self._manager.add_hookspecs(specs)
        self._failures: list[str] = []
        # One by one, so that a broken plugin stops only the runs that need it.
        for entry in entry_points(group=specs.PROJECT):
            try:
                self._manager.register(entry.load(), entry.value)
            except Exception as error:
                self._failures.append(f" The plugin {entry.value} failed to load: {first_line(error)}")

    def method(self, name: str) -> type:
        methods = [method for provided in self._manager.hook.register_methods() for method in provided]
        found = [method for method in methods if method.name == name]
        if not found:
            known = choices(name, sorted(method.name for method in methods))
            raise InputError(f"There is no method {name!r}. {known}{''.join(self._failures)}")
        if len(found) > 1:
            modules = " and ".join(method.__module__ for method in found)
            raise InputError(f"{modules} each provide a method {name!r}. Uninstall all but one.")
        method: type = found[0]
        return method
