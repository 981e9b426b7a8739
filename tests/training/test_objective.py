import math

import pytest
import torch

from cisa_text import InputError
from cisa_text.encoder.classifier import Outputs
from cisa_text.methods import Method, Task
from cisa_text.training.objective import Objective, make_step

TASK = Task(counts=torch.ones(2, 2), phi_size=1)
# The rows' losses are ln 2 and ln 4.
STEP = make_step(
    Outputs(torch.zeros(2, 1), torch.tensor([[1.0, 1.0], [3.0, 1.0]]).log()),
    torch.tensor([0, 1]),
    torch.tensor([0, 1]),
    0,
)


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
    assert Objective([method() for method in methods], TASK).terms(STEP) == {
        "risk": pytest.approx(multiple * math.log(2))
    }


def test_only_one_method_may_replace_the_risk():
    with pytest.raises(InputError, match="worst and best"):
        Objective([Worst(), Best()], TASK).terms(STEP)
