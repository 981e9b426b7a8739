"""A step never reads a value back from its device. The meta device has no values, so there any attempt fails."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
import torch

import tiny
from cisa_text.encoder.loading import load_pretrained
from cisa_text.encoder.tokens import tokenize
from cisa_text.training.loop import Training
from cisa_text.training.objective import Objective
from steps import BUILT_IN, draw, make_step, prepared
from training.gradients import gradients


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_method_needs_no_values(name):
    step = make_step([0, 1] * 6, [0, 1, 2] * 4, edited_phi=draw(12, 3, seed=2), edited_logits=draw(12, 2, seed=3))
    objective = Objective([prepared(name, step)], phi_size=3, most_remembered=100).double().to("meta")
    tensors = {field: rows.to("meta") for field, rows in vars(step).items() if isinstance(rows, torch.Tensor)}
    step = replace(step, **tensors | {field: tensors[field].requires_grad_() for field in ("phi", "logits")})
    for _ in range(2):  # the second has remembered rows
        sum(objective.terms(step).values()).backward()
    assert step.logits.grad.is_meta


@pytest.mark.parametrize("family", tiny.PACKED)
def test_the_encoder_needs_no_values(tmp_path, monkeypatch, family):
    classifier = load_pretrained(tiny.save_model(tmp_path, family), ["no", "yes"], None).to("meta").train()
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # which the meta device lacks
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda _: False)
    classifier(tokenize(classifier.tokenizer, [tiny.words(count) for count in (3, 40, 17)])).logits.sum().backward()
    assert all(parameter.grad.is_meta for parameter in classifier.parameters())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_whole_step_never_waits_for_cuda(model, monkeypatch, name):
    step = Training._step

    def forbidding_waits(*arguments):
        torch.cuda.set_sync_debug_mode("error")
        try:
            return step(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Training, "_step", forbidding_waits)
    assert len(gradients(model, name, precision="bf16")) == 3
