import numpy as np
import pytest

from cisa_text.evaluation.metrics import score


def binary(*positive):
    return np.column_stack([1 - np.array(positive), positive])


def test_binary_scores_worked_out_on_paper():
    # Recalls 2/3 and 1/2, F1 2/3 and 1/2; five of the six (negative, positive) pairs are in order.
    scores = score(np.array([0, 0, 0, 1, 1]), binary(0.1, 0.2, 0.6, 0.4, 0.9))
    assert scores.pop("standard_errors")["accuracy"] == pytest.approx((0.6 * 0.4 / 4) ** 0.5)
    assert scores == pytest.approx(
        {"n": 5, "accuracy": 3 / 5, "balanced_accuracy": 7 / 12, "macro_f1": 7 / 12, "auroc": 5 / 6}
    )


def test_a_class_that_the_rows_lack_is_left_out_of_the_means():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.3, 0.6, 0.1], [0.1, 0.1, 0.8], [0.4, 0.1, 0.5]])
    scores = score(np.array([0, 0, 2, 2]), probabilities)
    assert (scores["balanced_accuracy"], scores["auroc"]) == (0.75, (0.75 + 1) / 2)


def test_one_class_has_no_auroc():
    scores = score(np.array([1, 1]), binary(0.9, 0.2))
    assert (scores["accuracy"], scores["auroc"]) == (0.5, None)
