import json
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, GPT2Config, GPT2Model

import tiny
from cisa_text import InputError
from cisa_text.encoder.loading import load_pretrained


@pytest.mark.parametrize("family", ["bert", "roberta", "mpnet"])
def test_a_cap_past_the_models_positions_is_refused(tmp_path, family):
    with pytest.raises(InputError, match=f"to {tiny.LENGTH_CAP}"):
        load_pretrained(tiny.save_model(tmp_path, family), "ab", tiny.LENGTH_CAP + 1)


def test_half_precision_weights_train_in_fp32(tmp_path):
    AutoModel.from_pretrained(tiny.save_model(tmp_path), dtype=torch.float16).save_pretrained(tmp_path)
    assert {parameter.dtype for parameter in load_pretrained(str(tmp_path), "ab", None).parameters()} == {torch.float32}


def test_a_model_without_a_tokenizer_is_refused(tmp_path):
    tiny.save_model(tmp_path)
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="tokenizer"):
        load_pretrained(str(tmp_path), "ab", None)


def test_weights_that_do_not_fit_their_config_are_refused(tmp_path):
    tiny.save_model(tmp_path / "other", intermediate_size=48)
    tiny.save_model(tmp_path / "model")
    (tmp_path / "other/model.safetensors").replace(tmp_path / "model/model.safetensors")
    with pytest.raises(InputError, match="random"):
        load_pretrained(str(tmp_path / "model"), "ab", None)


def test_a_decoder_is_refused(tmp_path):
    GPT2Model(GPT2Config(n_embd=8, n_layer=1, n_head=1, vocab_size=60, pad_token_id=1)).save_pretrained(tmp_path)
    tiny.make_tokenizer().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="Choose an encoder"):
        load_pretrained(str(tmp_path), "ab", None)


def test_no_kernel_is_fetched_from_the_hub(model, monkeypatch):
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda *_, **__: pytest.fail("it looked for kernels"))
    assert not load_pretrained(model, "ab", None).train().model.use_kernels


@pytest.mark.parametrize("family", ["bert", "electra"])
@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
def test_a_config_cannot_name_an_attention_kernel_to_fetch(tmp_path, family, key):
    config = Path(tiny.save_model(tmp_path, family), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {key: "some-owner/some-kernel"}))
    assert load_pretrained(str(tmp_path), "ab", None).model.config._attn_implementation == "sdpa"
