import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score

from cisa_text.evaluation.uncertainty import Estimate, estimate, margin


def sample(rng, rows=300, classes=3):
    labels = rng.choice(classes, rows, p=softmax(np.arange(classes) / 2))
    return labels, softmax((np.eye(classes)[labels] + rng.normal(size=(rows, classes))).round(), axis=1)


PEERS = {
    "accuracy": lambda labels, shares: accuracy_score(labels, shares.argmax(1)),
    "balanced_accuracy": lambda labels, shares: balanced_accuracy_score(labels, shares.argmax(1)),
    "auroc": lambda labels, shares: roc_auc_score(labels, shares, multi_class="ovr"),
}


@pytest.mark.parametrize("metric", PEERS)
def test_the_score_is_sklearns_and_the_error_its_spread_over_samples(metric):
    rng = np.random.default_rng(0)
    samples = [sample(rng) for _ in range(400)]
    found = [estimate(metric, *one) for one in samples]
    assert found[0].value == pytest.approx(PEERS[metric](*samples[0]))
    assert np.mean([one.error for one in found]) == pytest.approx(np.std([one.value for one in found]), rel=0.1)


def test_the_worst_cell():
    shares = np.eye(2)[[0, 0, 1, 1, 1, 0, 0]]
    found = estimate("worst_cell_accuracy", np.array([0, 0, 0, 1, 1, 1, 1]), shares, list("aaaabbb"))
    assert (found.value, found.error) == pytest.approx((1 / 3, 1 / 3))


@pytest.mark.parametrize(("seed_noise", "row_noise"), [(0.3, 0), (0, 0.5), (0.05, 0.3)])
def test_two_copies_of_a_method_seldom_differ(seed_noise, row_noise):
    """They are equally good, but vary by seed, or each has rows that suit it."""
    rng, declared = np.random.default_rng(0), []
    for _ in range(400):
        labels, shared = rng.integers(2, size=200), rng.normal(size=200)

        def copy(labels=labels, shared=shared):
            own = shared + row_noise * rng.normal(size=200)
            logits = [(1 + seed_noise * rng.normal()) * labels + own for _ in range(3)]
            return [estimate("auroc", labels, np.column_stack([-one, one])) for one in logits]

        differences = [
            Estimate(a.value - b.value, a.influence - b.influence) for a, b in zip(copy(), copy(), strict=True)
        ]
        declared.append(abs(np.mean([one.value for one in differences])) > margin(differences))
    assert 0 < np.mean(declared) <= 0.07  # 5%, and two standard errors of these draws
