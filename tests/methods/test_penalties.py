"""Each built-in against its definition, computed another way."""

import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch
from scipy.stats import entropy
from torch.nn import functional as F

from cisa_text import InputError
from cisa_text.causal import Structure
from cisa_text.methods import Loss, gaussian_kernel
from cisa_text.settings import Environments
from cisa_text.synthetic.environments import training_populations
from steps import draw, make_step, prepared, task_of

ANTI_CAUSAL, OUTCOME, DESCENDANT = Structure
MANY = 1e10  # copies of each row, so that an unbiased estimate is the plain mean's value
LABELS, DOMAINS = [0, 0, 0, 1, 0, 1, 1, 1, 0, 1, 0, 1], [0] * 4 + [1] * 4 + [2] * 4


def sample(**changes):
    return make_step(LABELS, DOMAINS, counts=torch.full([12], MANY, dtype=torch.float64), **changes)


def two_bit_step(structure, x2_weight=0.0):
    """The population, with φ and the logit at the best predictor from x1, plus some x2."""
    shares = torch.from_numpy(training_populations(structure, Environments()))
    domains, x1, x2, labels = shares.nonzero().T
    log_odds = math.log(7 / 3 if structure == OUTCOME else 3)
    phi = (log_odds * (2 * x1.double() - 1) + x2_weight * (2 * x2 - 1))[:, None]
    return make_step(labels, domains, phi=phi, logits=torch.cat([0 * phi, phi], 1), counts=MANY * shares.flatten())


@pytest.mark.parametrize(
    ("name", "options", "holds", "fails"),
    [
        *[("marginal", {"distance": distance}, OUTCOME, ANTI_CAUSAL) for distance in ("mmd", "coral")],
        *[("conditional", {"distance": distance}, ANTI_CAUSAL, DESCENDANT) for distance in ("mmd", "coral")],
        ("sufficiency", {}, DESCENDANT, ANTI_CAUSAL),
        ("irm", {"probe": "affine"}, DESCENDANT, ANTI_CAUSAL),
        ("irm", {"probe": "scale"}, DESCENDANT, None),  # blind to a shift in label shares
        *[("girm", {"probe": probe}, ANTI_CAUSAL, DESCENDANT) for probe in ("scale", "affine")],
        ("vrex", {}, DESCENDANT, None),
    ],
)
def test_a_penalty_is_zero_just_where_its_invariance_holds(name, options, holds, fails):
    def violation(step):
        method = prepared(name, step, **options)
        assert method.violation(step) >= method.options.weight * method.penalty(step) - 1e-12
        return method.penalty(step).item()

    assert violation(two_bit_step(holds)) == pytest.approx(0, abs=1e-8)
    assert violation(two_bit_step(holds, x2_weight=1.0)) > 1e-4
    assert fails is None or violation(two_bit_step(fails)) > 1e-3


def row_losses(log_odds, labels, loss):
    if loss is Loss.SQUARED:
        return (log_odds - (2 * labels - 1)).square()
    return F.binary_cross_entropy_with_logits(log_odds, labels.double(), reduction="none")


@pytest.mark.parametrize("loss", Loss)
@pytest.mark.parametrize("probe", ["scale", "affine"])
@pytest.mark.parametrize(("name", "p0"), [("irm", None), ("girm", [0.5, 0.5]), ("girm", [0.2, 0.8])])
def test_irm_is_the_squared_gradient_that_autograd_finds_at_the_probe(name, p0, probe, loss):
    step, expected = sample(loss=loss), []
    for log_odds, labels in zip(step.logits.diff().view(3, 4), step.labels.view(3, 4), strict=True):
        scale, shift = at = torch.tensor([1.0, 0.0], dtype=torch.float64, requires_grad=True)
        weights = (torch.tensor(p0) / (labels.bincount() / 4))[labels] if p0 else 1
        (gradient,) = torch.autograd.grad((weights * row_losses(scale * log_odds + shift, labels, loss)).mean(), at)
        expected.append(gradient[: 1 if probe == "scale" else 2].square().sum())
    options = {"p0": f"0={p0[0]},1={p0[1]}"} if p0 else {}
    assert prepared(name, step, probe=probe, **options).penalty(step) == pytest.approx(np.mean(expected), rel=1e-6)


def test_girm_weights_the_loss_by_the_whole_splits_label_shares_or_not_at_all():
    batch = make_step([0, 1, 0], [0, 0, 1])
    assert prepared("girm", sample()).weights(batch).tolist() == pytest.approx([2 / 3, 2, 2])
    assert prepared("girm", sample(), reweight="penalty").weights(batch) is None
    with pytest.raises(InputError, match="one for each of 0, 1"):
        prepared("girm", sample(), p0="0=0.5,2=0.5")


def test_sufficiency_sums_alike_rows_residuals_within_each_domain():
    step = make_step([0, 1, 2] * 4, DOMAINS)
    kernel, residuals = gaussian_kernel(step.phi, step.counts), step.logits.softmax(1) - torch.eye(3)[step.labels]
    pairs = [(i, j) for i, j in permutations(range(12), 2) if DOMAINS[i] == DOMAINS[j]]
    expected = np.mean([float(kernel[i, j] * residuals[i] @ residuals[j]) for i, j in pairs])
    assert prepared("sufficiency", step).penalty(step) == pytest.approx(expected)


def test_vrex_is_the_variance_of_the_domains_risks():
    step = sample()
    assert prepared("vrex", step).penalty(step) == pytest.approx(step.losses.view(3, 4).mean(1).var().item())


def test_the_gap_is_that_between_the_domains_mean_predictions():
    step = sample()
    means = step.logits.softmax(1)[:, 1].view(3, 4).mean(1)
    assert prepared("marginal", step).gap(step) == pytest.approx(torch.pdist(means[:, None]).square().mean().item())


def test_alignment_over_the_attribute_treats_it_as_the_domain():
    by_domain, by_attribute = sample(), replace(sample(), domains=torch.arange(12) % 2, attributes=sample().domains)
    for name in ("marginal", "conditional"):
        assert prepared(name, by_attribute).penalty(by_attribute) == prepared(name, by_domain).penalty(by_domain)
        assert prepared(name, by_attribute, over="domain").values(by_attribute).equal(by_attribute.domains)


def test_reweight_gives_each_group_the_same_total():
    step = make_step([0, 0, 0, 1, 0, 1], [0, 0, 0, 0, 1, 1], attributes=[0, 0, 0, 0, 1, 1])
    assert prepared("reweight", step).weights(step).tolist() == pytest.approx([0.5, 0.5, 0.5, 1.5, 1.5, 1.5])
    assert prepared("reweight", step, over="domain").weights(step).tolist() == pytest.approx([0.75] * 4 + [1.5] * 2)


def test_groupdro_follows_its_update_rule_and_is_judged_by_the_worst_group():
    step = make_step(LABELS, DOMAINS)
    method, risks = prepared("groupdro", step, step_size=0.5), step.losses.view(3, 4).mean(1)
    for steps in (1, 2, 3):
        assert method.risk(step, step.counts) == pytest.approx(((steps * 0.5 * risks).softmax(0) @ risks).item())
    assert method.eval().risk(step, step.counts) == pytest.approx(risks.max().item())


@pytest.mark.parametrize(("name", "structure"), [("marginal", OUTCOME), ("conditional", ANTI_CAUSAL)])
def test_a_trained_adversary_stays_at_chance_just_where_the_invariance_holds(name, structure):
    def lead_over_chance(step):
        torch.manual_seed(0)
        method = prepared(name, step)
        optimizer = torch.optim.Adam(method.parameters(), 0.01)
        for _ in range(150):
            optimizer.zero_grad()
            (loss := method.terms(step)["adversary"]).backward()
            optimizer.step()
        counts = task_of(step).counts.numpy()
        chance = np.average(entropy(counts), weights=counts.sum(0)) if name == "conditional" else math.log(4)
        return chance - loss.item()

    assert lead_over_chance(two_bit_step(structure)) == pytest.approx(0, abs=1e-3)
    assert lead_over_chance(two_bit_step(structure, x2_weight=0.5)) > 5e-3


def test_the_encoder_is_pushed_to_raise_the_loss_of_an_adversary_that_beats_chance():
    step = make_step(LABELS, DOMAINS, phi=draw(12, 3) + 3 * torch.eye(3)[DOMAINS])
    method = prepared("marginal", step).eval()
    optimizer = torch.optim.Adam(method.parameters(), 0.01)
    for _ in range(5):
        optimizer.zero_grad()
        method.terms(step)["adversary"].backward()
        optimizer.step()
    before = method.terms(replace(step, phi=step.phi.requires_grad_()))["adversary"]
    descended = step.phi - 0.01 * torch.autograd.grad(before, step.phi)[0]
    assert method.terms(replace(step, phi=descended))["adversary"] > before


def test_a_penalty_warms_up_and_never_rewards_predicting_nothing():
    step = two_bit_step(ANTI_CAUSAL, x2_weight=1.0)
    method = prepared("irm", step, warm_up=0.5)
    assert [float(method.strength(replace(step, progress=done))) for done in (0, 0.25, 0.5, 1)] == [0, 0.5, 1, 1]
    assert method.strength(replace(step, logits=0 * step.logits)) == pytest.approx(0, abs=1e-9)
