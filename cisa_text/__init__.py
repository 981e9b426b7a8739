"""Text classifiers that keep working in domains they were not trained on."""

# Lazy, so that `cisa-text --help` and mistakes in the data do not wait for torch.
from cisa_text.errors import InputError
lazy from cisa_text.runs.inspection import inspect
lazy from cisa_text.runs.preview import augment
lazy from cisa_text.runs.run import Run, load
lazy from cisa_text.runs.train import train
lazy from cisa_text.studies.audit import audit
lazy from cisa_text.studies.check_plugin import PluginFault, check_plugin
lazy from cisa_text.studies.compare import compare
lazy from cisa_text.studies.two_bit import two_bit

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
