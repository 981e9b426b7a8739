import numpy as np
import pytest
from scipy.stats import f_oneway

from cisa_text.causal import Structure
from cisa_text.evaluation.invariance import invariance_tests
from cisa_text.settings import Environments
from cisa_text.synthetic.environments import training_populations

DRAWS = 200


def draw(structure, bits, seed, rows=240):
    """φ holds the given bits, beside noise."""
    rng = np.random.default_rng(seed)
    shares = training_populations(structure, Environments())
    domains, x1, x2, labels = np.unravel_index(rng.choice(shares.size, rows, p=shares.ravel() / 4), shares.shape)
    kept = [{"x1": x1, "x2": x2}[bit] for bit in bits]
    return np.column_stack([*kept, rng.normal(0, 0.15, (rows, 4))]), labels, domains


def rejections(structure, bits):
    p_values = [
        {test["structure"]: test["p_value"] for test in invariance_tests(*draw(structure, bits, seed), seed, 39)}
        for seed in range(DRAWS)
    ]
    return {tested: np.mean([draw[tested] <= 0.05 for draw in p_values]) for tested in Structure}


@pytest.mark.parametrize(
    ("structure", "broken"),
    [
        (Structure.ANTI_CAUSAL, [Structure.CONFOUNDED_OUTCOME, Structure.CONFOUNDED_DESCENDANT]),
        (Structure.CONFOUNDED_OUTCOME, [Structure.CONFOUNDED_DESCENDANT]),
        (Structure.CONFOUNDED_DESCENDANT, [Structure.CONFOUNDED_OUTCOME, Structure.ANTI_CAUSAL]),
    ],
)
def test_the_invariant_bit_passes_its_own_test_and_fails_the_others(structure, broken):
    rates = rejections(structure, ["x1"])
    assert rates[structure] <= 0.08
    assert min(rates[other] for other in broken) >= 0.9


def test_the_effect_is_the_share_of_variance_that_anova_gives():
    """With one bit for φ, every kernel is linear in it."""
    phi, labels, domains = draw(Structure.ANTI_CAUSAL, ["x2"], seed=0, rows=1000)
    f = f_oneway(*(phi[domains == domain, 0] for domain in range(4))).statistic
    _, marginal, _ = invariance_tests(phi[:, :1], labels, domains, permutations=99)
    assert marginal["effect"] == pytest.approx(3 * (f - 1) / (3 * f + 996), abs=0.005)


def test_a_constant_phi_depends_on_no_domain():
    _, labels, domains = draw(Structure.ANTI_CAUSAL, [], seed=0)
    conditional, marginal, sufficiency = invariance_tests(np.ones((len(labels), 3)), labels, domains, permutations=99)
    assert (conditional["p_value"], marginal["p_value"], sufficiency["p_value"]) == (1, 1, 0.01)
