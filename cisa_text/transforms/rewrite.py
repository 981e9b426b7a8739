"""Rewriting by a generative Hugging Face model."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

lazy import torch
lazy from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from cisa_text.errors import first_line
from cisa_text.options import Location
from cisa_text.settings import NO_FOREIGN_CODE
from cisa_text.transforms import InputError, Transform, hookimpl, option
from cisa_text.transforms.sentiment import SentimentFlip

FLIP = "Rewrite this review with the opposite sentiment, and keep all else the same: {text}"
TEXTS_AT_ONCE = 8


class Rewrite(Transform):
    """Asks a sequence-to-sequence or chat model for the edit, with greedy decoding."""

    name = "rewrite"
    is_slow = True

    class Options(Transform.Options):
        model: Location = option(..., "a hub name or a folder")
        prompt: str = option(FLIP, "the request, with {text} where the text goes", pattern=r"\{text\}")
        max_tokens: int = option(256, "a longer text is left as it is, since half a rewrite is no edit", gt=0)

    def version(self) -> str:
        files = sorted(Path(self.options.model).expanduser().glob("*"))
        return str([(str(file.absolute()), file.stat().st_mtime_ns) for file in files])

    def check(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        if self.options.prompt == FLIP:
            SentimentFlip().check(texts, labels)

    def edit_texts(self, texts: Sequence[str], seed: str) -> list[str]:
        lengths = [len(ids) for ids in self._loaded[0](list(texts), verbose=False).input_ids]
        short = sorted(
            (i for i, length in enumerate(lengths) if length <= self.options.max_tokens), key=lengths.__getitem__
        )
        edited = list(texts)
        for batch in batched(short, TEXTS_AT_ONCE, strict=False):
            answers = self._generate([texts[index] for index in batch], most_tokens=2 * self.options.max_tokens)
            for index, answer in zip(batch, answers, strict=True):
                edited[index] = answer.strip() or texts[index]
        return edited

    def _generate(self, texts: Sequence[str], most_tokens: int) -> list[str]:
        tokenizer, model = self._loaded
        prompts = [self.options.prompt.replace("{text}", text) for text in texts]
        if tokenizer.chat_template:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
        inputs = tokenizer(prompts, padding=True, add_special_tokens=not tokenizer.chat_template, return_tensors="pt")
        outputs = model.generate(
            input_ids=inputs.input_ids.to(model.device),
            attention_mask=inputs.attention_mask.to(model.device),
            do_sample=False,
            max_new_tokens=most_tokens,
            pad_token_id=tokenizer.pad_token_id,
        )
        start = 0 if model.config.is_encoder_decoder else inputs.input_ids.shape[1]
        return list(tokenizer.batch_decode(outputs[:, start:], skip_special_tokens=True))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        name = self.options.model
        try:
            two_part = AutoConfig.from_pretrained(name, trust_remote_code=False).is_encoder_decoder
            kind = AutoModelForSeq2SeqLM if two_part else AutoModelForCausalLM
            model: Any = kind.from_pretrained(name, **NO_FOREIGN_CODE)
            side = "right" if two_part else "left"
            tokenizer = AutoTokenizer.from_pretrained(name, padding_side=side, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load {name!r}. Check --rewrite.model. ({first_line(error)})") from error
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer, model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")


@hookimpl
def register_transforms() -> list[type[Transform]]:
    return [Rewrite]
