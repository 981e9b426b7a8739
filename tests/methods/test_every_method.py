"""Every built-in, over the batches that real data throws up."""

from itertools import islice

import pytest
import torch
from torch.nn import functional as F

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.data.sampler import mixed_batches
from cisa_text.training.objective import Objective
from steps import BUILT_IN, draw, make_step, prepared

OTHER_OPTIONS = [
    *[(name, {"distance": distance}) for name in ("marginal", "conditional") for distance in ("mmd", "coral")],
    *[(name, {"probe": probe}) for name in ("irm", "girm") for probe in ("scale", "affine")],
    *[(name, {"over": "attribute"}) for name in ("marginal", "conditional", "reweight", "groupdro", "vrex")],
    ("girm", {"reweight": "penalty"}),
]
CASES = ["a group of zero rows or one", "a single class", "constant features", "five classes", "200 domains", "bf16"]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("name", "options"), [*((name, {}) for name in BUILT_IN), *OTHER_OPTIONS], ids=str)
def test_awkward_batches_give_finite_losses_and_live_penalties(name, options, case):
    torch.manual_seed(0)
    rows, classes = 1200, 5 if case == "five classes" else 2
    domains, labels = torch.arange(rows) % (200 if case == "200 domains" else 3), torch.randint(classes, [rows])
    if case == "a group of zero rows or one":
        domains[0], labels[domains == 1] = 4, 0  # domain 3 is empty, 4 has one row, and 1 lacks a label
    attributes = torch.randint(3, [rows]) * (options.get("over") == "attribute")
    features = (draw(rows, classes) + 2 * F.one_hot(labels)).float() * (case != "constant features")
    split = make_step(labels, domains, phi=features, logits=features, attributes=attributes)
    objective = Objective([prepared(name, split, **options)], phi_size=classes, most_remembered=rows // 2)

    alive = {}
    for number, batch in enumerate(islice(mixed_batches(domains.numpy(), 16, seed=0), 30)):
        if case == "a single class" and number < 5:
            batch = batch[labels[batch] == 0]
        given = features[batch].requires_grad_()
        phi = given.bfloat16().float() if case == "bf16" else given  # the host hands over fp32, whatever it trains in
        step = make_step(labels[batch], domains[batch], phi=phi, logits=phi, attributes=attributes[batch])
        for term, value in objective.terms(step).items():
            (gradient,) = torch.autograd.grad(value, given, retain_graph=True)
            assert value.isfinite() and gradient.isfinite().all(), term
            alive[term] = alive.get(term, False) or bool(value)
    assert all(value.isfinite() for value in objective.eval().selection_terms(step).values())
    assert case == "constant features" or all(alive.values()), alive


def test_all_methods_train_together_in_bf16(quick):
    reviews = tiny.reviews()
    run = cisa_text.train(reviews, **quick | {"precision": "bf16", "epochs": 15}, method=BUILT_IN)
    terms = run.metrics["train"]["history"][-1]["train"]
    assert {"marginal.adversary", "girm.penalty", "sufficiency.penalty"} < terms.keys() and all(terms.values())


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"erm"}))
def test_one_training_domain_is_refused_before_the_model_loads(name):
    with pytest.raises(InputError, match=f"{name} needs at least 2"):
        cisa_text.train(tiny.reviews(domains=["books"]), model="no/such-model", method=name)


@pytest.mark.parametrize("name", ["conditional", "girm"])
def test_domains_that_share_no_label_are_refused(name):
    reviews = tiny.reviews()
    with pytest.raises(InputError, match=f"{name} needs at least 2"):
        cisa_text.train(reviews.assign(domain=reviews.label), model="no/such-model", method=name)
