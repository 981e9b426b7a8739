"""The two-bit experiments: a table of four logits, trained on counted rows by the plugins that train on text."""

from collections.abc import Iterator
from dataclasses import replace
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
from cisa_text.methods import Loss, Method, Step, Task
from cisa_text.settings import TwoBitSettings, validate
from cisa_text.synthetic.environments import partitions, population, training_populations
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
    registry, results = Registry(), []
    kinds = [registry.method(name) for name in dict.fromkeys(asked.method)]
    for structure, kind in product(Structure, kinds):
        counts = _count_rows(structure, asked)
        for options in _options(kind, asked):
            logits = _train(kind(**options), counts, Loss(asked.loss))
            result = TwoBitResult(
                structure=structure.value,
                method=kind.name,
                probe=options.get("probe"),
                logits=logits[::-1].tolist(),
                test_accuracy=accuracy(logits, population(structure, asked.alpha, asked.test_beta, asked.test_gamma)),
            )
            results.append(result)
    return results


def _count_rows(structure: Structure, asked: TwoBitSettings) -> NDArray[np.float64]:
    """(domains, 4 inputs, 2 labels)."""
    shares = training_populations(structure, asked).reshape(-1, 8)
    if asked.samples is None:
        return POPULATION_ROWS * shares.reshape(-1, 4, 2)
    return np.random.default_rng(asked.seed).multinomial(asked.samples, shares).reshape(-1, 4, 2).astype(float)


def _options(kind: type[Method], asked: TwoBitSettings) -> Iterator[dict[str, Any]]:
    fields = kind.Options.model_fields
    # A sample's penalty is off by about 1/n, so a weight much above n would favour the constant predictor.
    usual = min(POPULATION_WEIGHT, (asked.samples or POPULATION_ROWS) / 10)
    # An adversary has no objective by which to rank the starts.
    wanted = {"weight": usual if asked.weight is None else asked.weight, "distance": "mmd"}
    options = {name: value for name, value in wanted.items() if name in fields}
    probes = get_args(fields["probe"].annotation) if "probe" in fields else ()
    yield from [options | {"probe": probe} for probe in probes] or [options]


def _train(method: Method, counts: NDArray[np.float64], loss: Loss) -> NDArray[np.float64]:
    """The lowest objective from several starts, since a heavy penalty has poor local minima."""
    table = torch.from_numpy(counts)
    method.prepare(Task(classes=["-1", "+1"], counts=table.sum(1), loss=loss))
    objective = Objective([method], phi_size=1).double().eval()
    domains, inputs, labels = table.nonzero().T
    empty = torch.empty(0)
    rows = Step(
        phi=empty,
        logits=empty,
        labels=labels,
        domains=domains,
        attributes=0 * labels,
        counts=table[table > 0],
        loss=loss,
    )

    def value_and_gradient(point: NDArray[np.float64]) -> tuple[float, Tensor]:
        predictor = torch.tensor(point, requires_grad=True)
        phi = predictor[inputs, None]
        terms = objective.terms(replace(rows, phi=phi, logits=torch.cat([-phi, phi], dim=1) / 2))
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
