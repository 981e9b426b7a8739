"""The two-bit experiments: a table of four logits, trained on counted rows by the plugins that train on text."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from operator import attrgetter
from typing import Any, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from cisa_text.causal import Structure
from cisa_text.errors import InputError
from cisa_text.evaluation.two_bit import TwoBitResult, accuracy
from cisa_text.hooks.registry import Registry
from cisa_text.methods import Alignment, Loss, Method, Step, Task
from cisa_text.options import validate
from cisa_text.settings import TwoBitSettings
from cisa_text.synthetic.environments import partitions, population, training_populations
from cisa_text.training.hardware import using_threads
from cisa_text.training.objective import Objective

POPULATION_ROWS = 1e12  # so many that an unbiased estimate is the exact value
POPULATION_WEIGHT = 1e5
TRIAL_STEPS, FINALISTS = 10, 3  # every start gets a few steps, and the best of them run to the end


def two_bit(**settings: Any) -> list[TwoBitResult]:
    """Train each method, with each of its probes, under each structure. `settings` are the command's flags."""
    asked = validate(TwoBitSettings, settings)
    if len(asked.beta) != len(asked.gamma):
        raise InputError(
            f"--beta has {len(asked.beta)} values and --gamma {len(asked.gamma)}. Give one each a training domain."
        )
    registry = Registry(asked.plugin)
    kinds = [registry.find("method", name) for name in dict.fromkeys(asked.method)]
    return [
        train_on_two_bits(kind(**best_options(kind, asked), **probe), structure, asked)
        for structure, kind in product(Structure, kinds)
        for probe in _probes(kind)
    ]


@using_threads(1)  # on so few numbers, more threads only wait for each other
def train_on_two_bits(method: Method, structure: Structure, asked: TwoBitSettings) -> TwoBitResult:
    logits = _train(method, _count_rows(structure, asked), Loss(asked.loss))
    return TwoBitResult(
        structure=structure.value,
        method=method.name,
        probe=getattr(method.options, "probe", None),
        logits=logits[::-1].tolist(),
        test_accuracy=accuracy(logits, population(structure, asked.alpha, asked.test_beta, asked.test_gamma)),
    )


def best_options(kind: type[Method], asked: TwoBitSettings) -> dict[str, Any]:
    """Those that make a method's invariance exact, as far as it has them."""
    fields = kind.Options.model_fields
    # A sample's penalty is off by about 1/n, so a weight much above n would favour the constant predictor.
    usual = min(POPULATION_WEIGHT, (asked.samples or POPULATION_ROWS) / 10)
    options: dict[str, Any] = {"weight": usual if asked.weight is None else asked.weight} if "weight" in fields else {}
    # An adversary has no objective by which to rank the starts.
    return options | ({"distance": "mmd"} if issubclass(kind, Alignment) else {})


def _probes(kind: type[Method]) -> list[dict[str, str]]:
    field = kind.Options.model_fields.get("probe")
    return [{"probe": probe} for probe in get_args(field and field.annotation)] or [{}]


def _count_rows(structure: Structure, asked: TwoBitSettings) -> NDArray[np.float64]:
    """(domains, 4 inputs, 2 labels)."""
    shares = training_populations(structure, asked).reshape(-1, 8)
    if asked.samples is None:
        return POPULATION_ROWS * shares.reshape(-1, 4, 2)
    return np.random.default_rng(asked.seed).multinomial(asked.samples, shares).reshape(-1, 4, 2).astype(float)


def _train(method: Method, counts: NDArray[np.float64], loss: Loss) -> NDArray[np.float64]:
    """The lowest objective from several starts, since a heavy penalty has poor local minima."""
    table = torch.from_numpy(counts)
    method.prepare(Task(classes=["-1", "+1"], counts=table.sum(1), loss=loss))
    objective = Objective([method], phi_size=1).double().eval()
    domains, inputs, labels = table.nonzero().T

    def classify(phi: Tensor) -> Tensor:
        return torch.cat([-phi, phi], dim=1) / 2

    def value_and_gradient(point: NDArray[np.float64]) -> tuple[float, Tensor]:
        predictor = torch.tensor(point, requires_grad=True)
        phi = predictor[inputs, None]
        edited = predictor[inputs ^ 1, None] if method.needs_edits else None  # the same x1, and the other x2
        step = Step(
            phi=phi,
            logits=classify(phi),
            labels=labels,
            domains=domains,
            attributes=0 * labels,
            counts=table[table > 0],
            classify=classify,
            loss=loss,
            edited_phi=edited,
            edited_logits=None if edited is None else classify(edited),
        )
        torch.default_generator.manual_seed(0)  # a method that draws numbers still gives one objective
        terms = objective.terms(step)
        value = torch.stack(list(terms.values())).sum()
        return value.item(), torch.autograd.grad(value, predictor)[0]

    descend = partial(minimize, value_and_gradient, jac=True, method="BFGS")
    trials = [descend(start, options={"maxiter": TRIAL_STEPS}) for start in _starts(counts, loss)]
    finals = [descend(trial.x) for trial in sorted(trials, key=attrgetter("fun"))[:FINALISTS]]
    best: NDArray[np.float64] = min(finals, key=attrgetter("fun")).x
    return best


def _starts(counts: NDArray[np.float64], loss: Loss) -> Iterator[NDArray[np.float64]]:
    """For each way of merging inputs, the predictor with the lowest pooled risk."""
    for merge in partitions():
        negative, positive = (merge @ counts.sum(0) + 0.5).T
        yield (
            np.log(positive / negative) if loss is Loss.CROSS_ENTROPY else (positive - negative) / (positive + negative)
        )
