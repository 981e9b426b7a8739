"""`cisa_text.check_plugin`."""

import traceback
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from cisa_text.causal import INVARIANCE, Structure
from cisa_text.errors import first_line
from cisa_text.hooks.registry import Registry
from cisa_text.methods import Method
from cisa_text.settings import TwoBitSettings
from cisa_text.studies.method_checks import CHECKS, Fault, Make
from cisa_text.studies.two_bit import best_options, train_on_two_bits
from cisa_text.synthetic.environments import invariant_accuracy


@dataclass(frozen=True)
class PluginReport:
    faults: dict[str, str | None]  # by check, with the fix
    accuracies: dict[Structure, float]  # on the two-bit test domain
    behaviour: str

    @property
    def passed(self) -> bool:
        return not any(self.faults.values())

    def __str__(self) -> str:
        lines = [f"FAIL  {check}: {fault}" if fault else f"ok    {check}" for check, fault in self.faults.items()]
        lines += [
            f"      two-bit, {structure}: test accuracy {accuracy:.2f}, at best {invariant_accuracy(structure):.2f}"
            for structure, accuracy in self.accuracies.items()
        ]
        return "\n".join([*lines, self.behaviour])


class PluginFault(AssertionError):
    """A method failed a check. The message is the whole report."""


def check_plugin(method: str | type[Method] | Method, plugin: Sequence[str] = (), **options: Any) -> PluginReport:
    """Check a method, given by name, class or object. Raises `PluginFault` unless it passes."""
    kind = Registry(plugin).find("method", method) if isinstance(method, str) else method
    template = kind if isinstance(kind, Method) else kind(**options)
    make = partial(deepcopy, template)
    faults = {check.__name__.replace("_", " "): _fault_of(check, make) for check in CHECKS}
    if any(faults.values()):
        raise PluginFault(PluginReport(faults, {}, "Fix these, and the two-bit experiments will run too."))
    return PluginReport(faults, *_behaviour(template))


def _fault_of(check: Any, make: Make) -> str | None:
    try:
        check(make)
    except Fault as fault:
        return str(fault)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = next((f for f in reversed(frames) if "/torch/" not in f.filename), frames[-1])
        return f"{type(error).__name__}: {first_line(error)}. Fix it at {place.filename}, line {place.lineno}."
    return None


def _behaviour(template: Method) -> tuple[dict[Structure, float], str]:
    settings = TwoBitSettings()
    method = deepcopy(template)
    method.options = method.options.model_copy(update=best_options(type(template), settings))
    try:
        accuracies = {s: train_on_two_bits(deepcopy(method), s, settings)["test_accuracy"] for s in Structure}
    except Exception as error:  # a fair method may need more than four logits can give
        return {}, f"It cannot run on the two-bit table ({first_line(error)}), so its invariance is unknown."
    solved = [structure for structure in Structure if accuracies[structure] > invariant_accuracy(structure) - 0.01]
    if len(solved) == len(Structure):
        return accuracies, "It behaves like counterfactual invariance: it drops the shortcut under every structure."
    if not solved:
        return accuracies, "It behaves like none of the three invariances: it finds no invariant predictor."
    return accuracies, f"It behaves like {' and '.join(f'{INVARIANCE[s]} ({s})' for s in solved)}."
