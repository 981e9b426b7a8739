import pytest
import torch

import tiny
from cisa_text.encoder.cache import FeatureCache
from cisa_text.encoder.loading import load_pretrained
from cisa_text.encoder.tokens import tokenize

TEXTS = [tiny.words(count) for count in (3, 30, 5)]


def newly_encoded(folder, texts, classes=("a", "b"), max_length=None):
    """How many texts reach the encoder. The states must be right either way."""
    classifier = load_pretrained(folder, classes, max_length)
    tokens = tokenize(classifier.tokenizer, texts)
    expected, seen, pool = classifier.encode(tokens), [], classifier.pool
    classifier.pool = lambda batch: seen.extend(batch) or pool(batch)
    torch.testing.assert_close(FeatureCache(classifier).encode(tokens), expected)
    return len(seen)


@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_a_text_is_encoded_once_whatever_the_head(tmp_path, family):
    folder = tiny.save_model(tmp_path / "model", family)
    assert newly_encoded(folder, TEXTS) == 3
    assert newly_encoded(folder, ["useful", *reversed(TEXTS)], classes="abc") == 1
    assert list(tmp_path.glob("assets/**/*.sqlite"))


def test_another_cut_encodes_only_the_texts_that_it_changes(model):
    newly_encoded(model, TEXTS)
    assert newly_encoded(model, TEXTS, max_length=16) == 1


@pytest.mark.parametrize("change", [{"seed": 1}, {"hidden_act": "relu"}])
def test_another_model_in_the_same_folder_is_encoded_anew(tmp_path, change):
    newly_encoded(tiny.save_model(tmp_path / "model"), TEXTS)
    assert newly_encoded(tiny.save_model(tmp_path / "model", **change), TEXTS) == 3
