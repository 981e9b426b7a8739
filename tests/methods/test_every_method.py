"""Every built-in, over the batches that real data throws up."""

from functools import partial

import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.studies.method_checks import CHECKS, Trial
from cisa_text.synthetic.batches import AWKWARD
from steps import BUILT_IN

OTHER_OPTIONS = [
    *[(name, {"distance": distance}) for name in ("marginal", "conditional") for distance in ("mmd", "coral")],
    *[(name, {"probe": probe}) for name in ("irm", "girm") for probe in ["scale"]],
    *[(name, {"over": "attribute"}) for name in ("marginal", "conditional", "reweight", "groupdro", "vrex")],
    ("girm", {"reweight": "penalty"}),
    ("counterfactual", {"on": "phi"}),
]


@pytest.mark.parametrize(("name", "options"), [*((name, {}) for name in BUILT_IN), *OTHER_OPTIONS], ids=str)
def test_awkward_batches_give_finite_losses_and_live_penalties(name, options):
    make = partial(Registry().find("method", name), **options)
    assert [check(make) for check in CHECKS] == [None] * 4  # each raises at a fault
    for case in AWKWARD:  # none is passed by refusing the data
        assert Trial(make, case).run(range(1))[0]["risk"][0] > 0


def test_all_methods_train_together_in_bf16(quick):
    reviews = tiny.with_mood(tiny.reviews())
    run = cisa_text.train(reviews, **quick | {"precision": "bf16", "epochs": 15}, method=BUILT_IN)
    terms = run.metrics["train"]["history"][-1]["train"]
    assert {"marginal.adversary", "girm.penalty", "sufficiency.penalty"} < terms.keys() and all(terms.values())


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"erm", "augment", "counterfactual"}))
def test_one_training_domain_is_refused_before_the_model_loads(name):
    with pytest.raises(InputError, match=f"{name} needs at least 2"):
        cisa_text.train(tiny.reviews(domains=["books"]), model="no/such-model", method=name)


@pytest.mark.parametrize("name", ["conditional", "girm"])
def test_domains_that_share_no_label_are_refused(name):
    reviews = tiny.reviews()
    with pytest.raises(InputError, match=f"{name} needs at least 2"):
        cisa_text.train(reviews.assign(domain=reviews.label), model="no/such-model", method=name)
