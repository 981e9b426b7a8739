import random
from pathlib import Path

import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.transforms.lossless import rejoin, split
from cisa_text.transforms.nlpaug import Nlpaug
from cisa_text.transforms.rewrite import Rewrite
from cisa_text.transforms.swap import Swap

TEXT = "I didn't  pay $3.50 (honestly),\nbecause the handle wobbles terribly."


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("He said he's HER actor, then the hero.", "She said she's HIS actress, then the hero."),
        ("An Apple ad, an apple pie, APPLE.", "A Samsung ad, an apple pie, SAMSUNG."),
        ("From New  York to Rome to AT&T", "From Rome to AT&T to New York"),
        ("他很好", "她很好"),
    ],
)
def test_a_swap_list_as_people_save_it(text, swapped):
    Path("swaps.csv").write_text(
        "\ufeff# pairs\r\nhe, she\r\n\r\nher;his\nactor\tactress,\nApple,Samsung\nNew York,Rome,AT&T\n他,她", "utf-8"
    )
    assert Swap(file="swaps.csv").edit_texts([text], "") == [swapped]


@pytest.mark.parametrize(
    ("options", "message"), [({}, "no words"), ({"words": [["he"]]}, "two phrases"), ({"file": "x"}, "Cannot read")]
)
def test_a_bad_swap_list_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Swap(**options)


@given(st.text())
def test_the_tokenizer_loses_nothing(text):
    assert rejoin(text, split(text)) == text


def test_tokens_go_back_between_the_original_spaces():
    assert rejoin("a,  b\nc (d)", ["a", ",", "x", "c", "(", "d", ")", "e"]) == "a,  x\nc (d) e"
    assert rejoin("a b  c, d", ["b", ",", "d"]) == "b, d"


def test_nlpaug_is_seeded_by_the_text_and_damages_nothing_else():
    typos = Nlpaug(arguments={"aug_word_max": 1, "include_special_char": False})
    state = random.getstate()
    (edit,) = typos.edit_texts([TEXT], "1")
    assert sum(a != b for a, b in zip(TEXT.split(" "), edit.split(" "), strict=True)) == 1
    assert typos.edit_texts(["another text", TEXT], "1")[1] == edit != typos.edit_texts([TEXT], "2")[0]
    assert random.getstate() == state
    with pytest.raises(InputError, match="Did you mean 'SpellingAug'"):
        Nlpaug(augmenter="SpelingAug").edit_texts([TEXT], "1")


def test_slow_edits_are_cached_by_options_and_seed(monkeypatch):
    def edits(**settings):
        return cisa_text.augment(pd.DataFrame({"text": [TEXT]}), transform="nlpaug", **settings).counterfactual[0]

    first = edits()
    monkeypatch.setattr(Nlpaug, "edit", lambda *_: "anew")
    assert edits() == first != TEXT
    assert edits(seed=1) == edits(options={"nlpaug": {"arguments": {"aug_word_max": 1}}}) == "anew"


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        (
            AutoModelForSeq2SeqLM,
            {"model_type": "t5", "d_model": 16, "d_ff": 16, "num_layers": 1, "decoder_start_token_id": 0},
        ),
        (
            AutoModelForCausalLM,
            {"model_type": "gpt2", "n_embd": 16, "n_head": 2, "n_layer": 1, "initializer_range": 1.0},
        ),
    ],
)
def test_a_rewrite_is_the_models_greedy_answer(kind, config):
    torch.manual_seed(1)
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "vocab_size": len(tiny.VOCABULARY)}
    model, tokenizer = (
        kind.from_config(AutoConfig.for_model(**config, **ids, tie_word_embeddings=False)).eval(),
        tiny.make_tokenizer(False),
    )
    for part in (model, tokenizer):
        part.save_pretrained("writer")

    def answer(text):
        inputs = tokenizer(f"a {text}", return_tensors="pt")
        output = model.generate(**inputs, max_new_tokens=16)[0]
        start = 0 if model.config.is_encoder_decoder else inputs.input_ids.shape[1]
        return tokenizer.decode(output[start:], skip_special_tokens=True) or text

    texts = ["w1 w2 w3 w4", tiny.words(20), "w5"]
    edits = Rewrite(model="writer", prompt="a {text}", max_tokens=8).edit_texts(texts, "")
    assert edits == [answer(texts[0]), texts[1], answer(texts[2])] != texts
