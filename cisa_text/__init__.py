"""Text classifiers that keep working in domains they were not trained on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cisa_text.errors import InputError

if TYPE_CHECKING:
    from cisa_text.runs.inspection import inspect
    from cisa_text.runs.preview import augment
    from cisa_text.runs.run import Run, load
    from cisa_text.runs.train import train
    from cisa_text.studies.audit import audit
    from cisa_text.studies.check_plugin import PluginFault, check_plugin
    from cisa_text.studies.compare import compare
    from cisa_text.studies.two_bit import two_bit

__all__ = [
    "InputError",
    "PluginFault",
    "Run",
    "audit",
    "augment",
    "check_plugin",
    "compare",
    "inspect",
    "load",
    "train",
    "two_bit",
]

# Imported on first use, so that `cisa-text --help` does not wait for torch.
_HOMES = {
    "PluginFault": "studies.check_plugin",
    "Run": "runs.run",
    "audit": "studies.audit",
    "augment": "runs.preview",
    "check_plugin": "studies.check_plugin",
    "compare": "studies.compare",
    "inspect": "runs.inspection",
    "load": "runs.run",
    "train": "runs.train",
    "two_bit": "studies.two_bit",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
