"""The faults that break a method silently. Each check raises `Fault`, with the fix."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor

from cisa_text.errors import InputError
from cisa_text.methods import Method, Step
from cisa_text.synthetic.batches import AWKWARD, ORDINARY, PHI_SIZE, ROWS, MadeUpSplit
from cisa_text.training.objective import Objective
from cisa_text.training.seeds import reseed
from cisa_text.training.state import load_state, save_state

STEPS = 40
Make = Callable[[], Method]
Terms = dict[str, tuple[Tensor, Tensor | None]]  # each term's value, and its gradient at the encoder's output


class Fault(Exception):
    pass


class Trial:
    """A method on a made-up split, driven as the host drives it."""

    def __init__(self, make: Make, case: str = ORDINARY) -> None:
        try:
            self._start(make(), MadeUpSplit.make(case))
        except InputError:  # it may need an attribute
            self._start(make(), MadeUpSplit.make(case, with_attribute=True))

    def _start(self, method: Method, split: MadeUpSplit) -> None:
        reseed(0)
        method.prepare(split.task)
        self.objective = Objective([method], PHI_SIZE, most_remembered=ROWS // 2)
        self.steps = list(split.steps(STEPS, method.needs_edits))
        self.optimizer = torch.optim.Adam([{"params": list(method.parameters())}], method.learning_rate)

    def run(self, numbers: range) -> list[Terms]:
        return [self._step(number, *self.steps[number]) for number in numbers]

    def _step(self, number: int, encoded: Tensor, step: Step) -> Terms:
        reseed(0, number)
        terms, results = self.objective.terms(step), {}
        for name, term in terms.items():
            if not (isinstance(term, Tensor) and term.dim() == 0):
                raise Fault(f"{name} is not a scalar tensor. Reduce it over the rows, as with step.mean.")
            live = term.requires_grad
            results[name] = (
                term.detach(),
                torch.autograd.grad(term, encoded, retain_graph=True, allow_unused=True)[0] if live else None,
            )
        if (total := torch.stack(list(terms.values())).sum()).requires_grad:
            self.optimizer.zero_grad()
            total.backward()
            self.optimizer.step()
        return results


def gradient_reaches_the_encoder(make: Make) -> None:
    results = Trial(make).run(range(STEPS))
    for name in {name for terms in results for name in terms}:
        if not any((gradient := terms[name][1]) is not None and gradient.any() for terms in results if name in terms):
            raise Fault(
                f"{name} never sends a gradient to the encoder. Compute it from step.phi, step.logits or step.losses, "
                "with no .detach(), .item(), .numpy() or torch.no_grad() on the way."
            )


def awkward_batches_give_finite_losses(make: Make) -> None:
    for case in AWKWARD:
        try:
            trial = Trial(make, case)
        except InputError:  # refusing such data before training is right too
            continue
        results = trial.run(range(STEPS))
        with torch.no_grad():
            selection = trial.objective.eval().selection_terms(trial.steps[-1][1])
        validation: Terms = {name: (value, None) for name, value in selection.items()}
        for terms in [*results, validation]:
            for name, tensors in terms.items():
                if not all(tensor is None or tensor.isfinite().all() for tensor in tensors):
                    raise Fault(
                        f"{name} or its gradient is not finite with {case}. Leave out groups of fewer than two rows, "
                        "as squared_gap does, and add a small number under each division and square root."
                    )
        for name in results[-1]:
            if case != "constant features" and not any(name in terms and terms[name][0] for terms in results):
                raise Fault(
                    f"{name} is zero at every step with {case}. Set `window` so that it sees more rows, "
                    "or refuse such data in `prepare`."
                )


def equal_seeds_give_equal_results(make: Make) -> None:
    if not _same(Trial(make).run(range(STEPS)), Trial(make).run(range(STEPS))):
        raise Fault(
            "Two runs with one seed differ. Draw from the global generators of torch, numpy or random, which the host "
            "seeds at every step, and keep no state on the class."
        )


def state_survives_save_and_load(make: Make) -> None:
    first = Trial(make)
    first.run(range(STEPS // 2))
    with TemporaryDirectory() as folder:
        save_state(first.objective.state_dict(), Path(folder) / "state")
        state, optimizer = load_state(Path(folder) / "state"), deepcopy(first.optimizer.state_dict())
    rest = range(STEPS // 2, STEPS)
    expected, second = first.run(rest), Trial(make)
    second.objective.load_state_dict(state)
    second.optimizer.load_state_dict(optimizer)
    if not _same(expected, second.run(rest)):
        raise Fault(
            "A resumed run differs from an unbroken one. Keep whatever changes between steps in an nn.Buffer made in "
            "`prepare` or `build`, or return it from get_extra_state."
        )


def _same(first: object, second: object) -> bool:
    try:
        torch.testing.assert_close(first, second, atol=0, rtol=0, equal_nan=True)
    except AssertionError:
        return False
    return True


CHECKS = (
    gradient_reaches_the_encoder,
    awkward_batches_give_finite_losses,
    equal_seeds_give_equal_results,
    state_survives_save_and_load,
)
