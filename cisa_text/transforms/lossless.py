"""A tokenizer whose edited tokens go back into the text that they came from."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

TOKEN = re.compile(r"\w+(?:['’.,-]\w+)*|\S")


def split(text: str) -> list[str]:
    return TOKEN.findall(text)


def rejoin(text: str, edited: Sequence[str]) -> str:
    """`text` with the tokens that differ replaced. All that lies between the others is kept."""
    tokens = list(TOKEN.finditer(text))
    parts, done = [], 0
    for kind, first, last, start, end in SequenceMatcher(None, split(text), edited, autojunk=False).get_opcodes():
        if last - first == end - start:
            for token, new in zip(tokens[first:last], edited[start:end], strict=True):
                parts += [text[done : token.start()], new]
                done = token.end()
        elif kind == "insert":
            parts.append(" " * (first > 0) + " ".join(edited[start:end]) + " " * (first == 0))
        else:  # a deleted word takes one of its spaces along
            parts.append(text[done : tokens[first].start()] + " ".join(edited[start:end]) if kind == "replace" else "")
            done = (
                tokens[last].start()
                if kind == "delete" and first == 0 and last < len(tokens)
                else tokens[last - 1].end()
            )
    return "".join([*parts, text[done:]])
