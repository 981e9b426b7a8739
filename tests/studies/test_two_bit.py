import json
import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import cisa_text
from cisa_text import InputError
from cisa_text.causal import Structure
from cisa_text.cli.main import main

ALPHAS = [0.2, 0.25, 0.35]
DOMAINS = [(0.1, 0.9), (0.2, 0.1), (0.15, 0.7), (0.05, 0.3)]
Y = np.array([1, -1])


@cache
def results(**settings):
    return {(r["structure"], r["method"], r["probe"]): r for r in cisa_text.two_bit(**settings)}


def joint(structure, alpha, beta, gamma):
    """P[input, label], by enumerating the structural equations' coin flips."""
    shares = np.zeros((4, 2))
    for root, first, second, follows in product((1, -1), repeat=4):
        x1, x2, y = {
            "anti-causal": (root * first, root * second, root),
            "confounded-descendant": (root, root * first * second, root * first),
            "confounded-outcome": (first, root * second, first if follows == 1 else root),
        }[structure]
        flips = {"root": (root, gamma), "second": (second, beta), "follows": (follows, 0.6)}
        flips["first"] = (first, 0.5 if structure == "confounded-outcome" else alpha)
        shares[(1 - x1) + (1 - x2) // 2, (1 - y) // 2] += math.prod(p if v == -1 else 1 - p for v, p in flips.values())
    return shares


def solve(structure, method, probe, alpha):
    """The population optimum from random starts, with a hand-derived gradient and nothing of the package."""
    shares = np.stack([joint(structure, alpha, *domain) for domain in DOMAINS])
    if method == "girm":
        shares = shares / shares.sum(1, keepdims=True) / 2
    weight, mass = 1e5 * (method != "erm"), shares.sum(2)

    def objective(f):
        slopes, curvature = mass * expit(f) - shares[..., 0], mass * expit(f) * expit(-f)
        scale, shift = slopes @ f, slopes.sum(1) * (probe == "affine")
        value = (shares * np.logaddexp(0, -np.outer(f, Y))).sum() + weight * (scale @ scale + shift @ shift)
        return value, slopes.sum(0) + 2 * weight * (scale @ (slopes + curvature * f) + shift @ curvature)

    starts = np.random.default_rng(0).normal(size=(40, 4))
    fits = (minimize(objective, start, jac=True, method="SLSQP", tol=1e-12) for start in starts)
    return minimize(objective, min(fits, key=lambda fit: fit.fun).x, jac=True, method="BFGS").x


@pytest.mark.parametrize("alpha", ALPHAS)
def test_the_risk_methods_reach_an_independent_solvers_optimum(alpha):
    for (structure, method, probe), result in results(alpha=alpha).items():
        if method in ("erm", "irm", "girm"):
            expected = solve(structure, method, probe, alpha)
            assert result["logits"] == pytest.approx(expected, abs=0.05), (structure, method, probe)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_each_invariance_works_under_its_own_structure_alone(alpha):
    for structure, own, best in zip(Structure, range(3), [1 - alpha, 0.7, 1 - alpha], strict=True):
        methods = ("conditional", "marginal", "sufficiency")
        scores = [results(alpha=alpha)[structure, method, None]["test_accuracy"] for method in methods]
        assert scores.pop(own) == pytest.approx(best)
        assert max(scores) < 0.5 + 1e-9


def test_only_the_affine_probe_sees_a_shift_in_label_shares():
    scale, affine = (results(alpha=0.25)["anti-causal", "irm", probe] for probe in ("scale", "affine"))
    assert scale["logits"] == pytest.approx([1.12, 1.10, -1.10, -1.10], abs=0.01)
    assert affine["logits"] == pytest.approx([3.45, -0.30, 0.68, -3.18], abs=0.01)
    assert (scale["test_accuracy"], affine["test_accuracy"]) == pytest.approx((0.75, 0.1))


def test_under_squared_loss_the_invariant_predictor_is_a_half(capsys):
    assert main(["two-bit", "--loss", "squared", "--method", "girm", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)[0]
    assert first == {
        "structure": "anti-causal",
        "method": "girm",
        "probe": "scale",
        "logits": pytest.approx([0.5, 0.5, -0.5, -0.5], abs=0.02),
        "test_accuracy": pytest.approx(0.75),
    }


def test_samples_approach_the_population():
    def error(samples):
        key = ("anti-causal", "erm", None)
        logits = results(method="erm", samples=samples)[key]["logits"]
        return np.abs(np.subtract(logits, results(method="erm")[key]["logits"])).max()

    assert 0 < error(10**6) < 0.02 < error(100)


def test_the_tables_show_the_papers_values_only_for_its_settings(capsys):
    main(["two-bit", "--method", "irm"])
    assert "2.53" in capsys.readouterr().out
    main(["two-bit", "--method", "irm", "--alpha", "0.3"])
    assert "paper" not in capsys.readouterr().out


@pytest.mark.parametrize("settings", [{"alpha": 1.5}, {"beta": "0.1,0.2"}, {"beta": "0.1", "gamma": "0.5"}])
def test_impossible_environments_are_refused(settings):
    with pytest.raises(InputError):
        cisa_text.two_bit(**settings)
