import math

import pytest
import torch

from cisa_text import InputError
from cisa_text.methods import Method
from cisa_text.training.objective import Objective
from steps import make_step

# The rows' losses are ln 2 and ln 4.
STEP = make_step([0, 1], [0, 1], logits=torch.tensor([[1.0, 1.0], [3.0, 1.0]]).log())


class Weigh(Method):
    name = "weigh"

    def weights(self, step):
        return torch.tensor([1.0, 2.0])


class Worst(Method):
    name = "worst"

    def risk(self, step, weights):
        return (weights * step.losses).max()


class Best(Worst):
    name = "best"


@pytest.mark.parametrize(
    ("methods", "multiple"), [([], 1.5), ([Weigh], 2.5), ([Weigh, Weigh], 4.5), ([Worst], 2), ([Worst, Weigh], 4)]
)
def test_weights_multiply_and_a_method_may_replace_the_risk(methods, multiple):
    assert Objective([method() for method in methods], phi_size=1).terms(STEP) == {
        "risk": pytest.approx(multiple * math.log(2))
    }


def test_only_one_method_may_replace_the_risk():
    with pytest.raises(InputError, match="worst and best"):
        Objective([Worst(), Best()], phi_size=1).terms(STEP)


class MeanLogit(Method):
    name, window = "mean", 6

    def terms(self, step):
        return {"logit": step.mean(step.logits[:, 0])}


def test_a_window_adds_recent_rows_and_keeps_the_size_of_the_gradient():
    objective = Objective([MeanLogit()], phi_size=1, most_remembered=100)
    means = []
    for value in range(5):
        logits = torch.full((2, 2), float(value), requires_grad=True)
        means.append(objective.terms(make_step([0, 1], [0, 1], logits=logits))["mean.logit"])
        assert torch.autograd.grad(means[-1], logits)[0][:, 0].tolist() == pytest.approx([0.5, 0.5])
    assert torch.stack(means).tolist() == pytest.approx([0, 0.5, 1, 2, 3])
