"""Tiny random models and small tables, so that no test downloads anything."""

import os
import random
from itertools import permutations
from pathlib import Path

import pandas as pd
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

REAL_DATA = Path(os.environ.get("CISA_TEXT_TEST_DATA", "data")).absolute()  # tests that need it skip without it
LENGTH_CAP = 48
FILLER = [f"w{number}" for number in range(40)]
VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "a", "useful", "useless", "sunny", "gloomy", *FILLER]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
# Each has room for exactly LENGTH_CAP tokens.
PACKED = {
    "bert": {"model_type": "bert", **SIZES},
    "distilbert": {"model_type": "distilbert", "dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 64},
    "roberta": {"model_type": "roberta", **SIZES, "max_position_embeddings": LENGTH_CAP + 2},
    "xlm-roberta": {"model_type": "xlm-roberta", **SIZES, "max_position_embeddings": LENGTH_CAP + 2},
    "modernbert": {"model_type": "modernbert", **SIZES, "local_attention": 8, "classifier_pooling": "cls"},
    "modernbert-mean": {"model_type": "modernbert", **SIZES, "local_attention": 8, "classifier_pooling": "mean"},
}
PADDED = {
    "mpnet": {"model_type": "mpnet", **SIZES, "max_position_embeddings": LENGTH_CAP + 2},
    "albert": {"model_type": "albert", **SIZES, "embedding_size": 16},
    "electra": {"model_type": "electra", **SIZES, "embedding_size": 16},
    "deberta-v2": {"model_type": "deberta-v2", **SIZES, "pooler_hidden_size": 32},
    "convbert": {"model_type": "convbert", **SIZES, "embedding_size": 32},
}


def make_tokenizer(segments=True):
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(VOCABULARY)}, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 0), ("[SEP]", 2)]
    )
    names = ["input_ids", *["token_type_ids"] * segments, "attention_mask"]
    specials = {"cls_token": "[CLS]", "pad_token": "[PAD]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=names, **specials)


def save_model(folder, family="bert", seed=0, **changes):
    settings = {"max_position_embeddings": LENGTH_CAP, "initializer_range": 0.1} | (PACKED | PADDED)[family] | changes
    ids = {"bos_token_id": 0, "cls_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "sep_token_id": 2}
    config = AutoConfig.for_model(vocab_size=len(VOCABULARY), **ids, **settings)
    torch.manual_seed(seed)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    make_tokenizer(segments=family in ("bert", "albert", "electra", "convbert")).save_pretrained(folder)
    return str(folder)


def words(count, seed=0):
    return " ".join(random.Random(seed).choices(FILLER, k=count))


def reviews(rows_per_domain=40, domains=("books", "garden", "toys")):
    """One word gives the label away."""
    rng = random.Random(0)
    rows = []
    for domain in domains:
        for row in range(rows_per_domain):
            word, label = [("useful", "yes"), ("useless", "no")][row % 2]
            rows.append((f"{word} {words(rng.randint(4, 12), rng.random())}", label, domain))
    return pd.DataFrame(rows, columns=["text", "label", "domain"])


def examples(table):
    """As the readers would give them."""
    return table.assign(**dict.fromkeys(("pair", "attribute", "group", "counterfactual"), ""), split="train")


def with_mood(table):
    """A word that goes with the label in two rows of three, and a ready edit that turns it."""
    sunny = (table.label == "yes") ^ (table.index % 3 == 0)
    texts = [table.text + sunny.map({True: a, False: b}) for a, b in permutations([" sunny", " gloomy"])]
    return table.assign(text=texts[0], counterfactual=texts[1], mood=sunny)
