import pytest
import torch

from cisa_text.settings import Settings
from cisa_text.training.hardware import choose_precision
from cisa_text.training.schedule import plan_schedule


@pytest.mark.parametrize(
    ("rows", "given", "steps"),
    [
        (32_000, {}, 2000),
        (640, {}, 200),
        (64, {}, 40),
        (640, {"epochs": 1}, 20),
        (640, {"max_steps": 1001}, 1001),
        (640, {"epochs": 3, "max_steps": 1001}, 60),
    ],
)
def test_length_of_training(rows, given, steps):
    assert plan_schedule(Settings(**given), rows, width=384).steps == steps


@pytest.mark.parametrize("steps", [1, 2, 200])
def test_the_rate_reaches_its_peak_and_no_step_is_wasted(steps):
    factors = list(map(plan_schedule(Settings(max_steps=steps), 640, width=384).factor, range(steps)))
    assert 0 < min(factors) <= max(factors) == 1


@pytest.mark.parametrize(("features", "chosen"), [({"avx512_bf16": True}, "bf16"), ({"avx512_f": True}, "fp32")])
def test_bf16_is_chosen_only_where_it_is_native(monkeypatch, features, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert choose_precision("auto", torch.device("cpu")) == chosen
