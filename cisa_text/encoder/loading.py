"""Open a model by hub name or folder, on the fastest path that is right for it, and save it again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from cisa_text.encoder.classifier import Classifier
from cisa_text.encoder.packed import PackedClassifier
from cisa_text.encoder.padded import PaddedClassifier
from cisa_text.errors import InputError, first_line
from cisa_text.settings import DEFAULT_MAX_LENGTH, NO_FOREIGN_CODE


def load_pretrained(name: str, classes: Sequence[str], max_length: int | None) -> Classifier:
    """An encoder with a head for `classes`. Its tokenizer, and so the export, cuts texts at `max_length`."""
    classifier = _open(
        name,
        new_head=True,
        id2label=dict(enumerate(classes)),
        label2id={label: index for index, label in enumerate(classes)},
        problem_type="single_label_classification",
    )
    return _cutting_at(classifier, max_length, usual=DEFAULT_MAX_LENGTH)


def load_trained(name: Path | str, max_length: int | None = None) -> Classifier:
    classifier = _open(str(name), new_head=False)
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return _cutting_at(classifier, max_length, usual=classifier.tokenizer.model_max_length).to(device)


def save_model(classifier: Classifier, folder: Path, card: str) -> None:
    """A plain Hugging Face folder, which needs nothing of this package."""
    try:
        with _quiet_transformers():
            classifier.model.save_pretrained(folder)
            classifier.tokenizer.save_pretrained(folder)
    except SafetensorError as error:
        raise OSError(f"Cannot save the model: {error}") from error
    (folder / "README.md").write_text(card, encoding="utf-8")


def _open(name: str, new_head: bool, **config: Any) -> Classifier:
    try:
        with _quiet_transformers():
            model, loaded = AutoModelForSequenceClassification.from_pretrained(
                name,
                dtype=torch.float32,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                **NO_FOREIGN_CODE,
                **config,
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise InputError(
            f"Cannot load the model {name!r}. Give --model the name of a text encoder on the Hugging Face hub, "
            f"or a folder that holds one. ({first_line(error)})"
        ) from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers silently makes up an empty one
        raise InputError(f"{name} holds no tokenizer. Save one beside the weights, with tokenizer.save_pretrained.")
    if tokenizer.pad_token_id is None:
        raise InputError(f"{name} has no padding token. Choose an encoder with --model.")
    classifier = (PackedClassifier if PackedClassifier.supports(model) else PaddedClassifier)(model, tokenizer)
    unloaded = {*loaded["missing_keys"], *(key for key, *_ in loaded["mismatched_keys"])}
    head = set(classifier.head_parameters())
    random = {key: parameter in head for key, parameter in model.named_parameters() if key in unloaded}
    for key in (key for key, in_head in random.items() if not in_head):
        raise InputError(f"The weights in {name} do not fit its config.json: {key} would be random. Use a whole copy.")
    if random and not new_head:
        raise InputError(f"{name} has no trained head. Give a run folder or a whole text classifier.")
    return classifier


def _cutting_at(classifier: Classifier, asked: int | None, usual: int) -> Classifier:
    shortest, longest = classifier.tokenizer.num_special_tokens_to_add(pair=True) + 2, _longest_input(classifier)
    if asked and not shortest <= asked <= longest:
        name = classifier.model.name_or_path
        raise InputError(f"{name} cannot take --max-length {asked}. Choose from {shortest} to {longest}.")
    classifier.tokenizer.model_max_length = asked or min(usual, longest)
    return classifier


def _longest_input(classifier: Classifier) -> int:
    positions: int = getattr(classifier.model.config, "max_position_embeddings", 0)
    if positions <= 0:
        return int(classifier.tokenizer.model_max_length)
    # RoBERTa and its relatives count positions from just after the padding index.
    table = getattr(getattr(classifier.model.base_model, "embeddings", None), "position_embeddings", None)
    padding_index: int | None = getattr(table, "padding_idx", None)
    return positions if padding_index is None else positions - padding_index - 1


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Hide transformers' progress bars, and its warning that a new head needs training."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
