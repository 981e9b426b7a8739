"""What `cisa-text augment` prints."""

import re
from difflib import SequenceMatcher

import pandas as pd
from rich.console import Console
from rich.text import Text

from cisa_text.report.terminal import printable

WORDS_AND_GAPS = re.compile(r"(\w+(?:['’]\w+)*)")
MOST_CHARACTERS_SHOWN = 2000


def print_edits(edits: pd.DataFrame, count: int) -> None:
    before, after = edits.text, edits.counterfactual
    if "pair" in edits:
        before, after = before + " ‖ " + edits.pair, after + " ‖ " + edits.counterfactual_pair
    changed, console = before != after, Console(highlight=False, soft_wrap=True)
    for old, new in zip(before[changed][:count], after[changed][:count], strict=True):
        console.print(marked(old, new), end="\n\n")
    print(f"Changed {changed.sum():,} of {len(edits):,} texts ({changed.sum() / max(1, len(edits)):.1%}).")


def marked(old: str, new: str) -> Text:
    """As git marks words, so that the changes show without colour too."""
    before, after = (WORDS_AND_GAPS.split(printable(text[:MOST_CHARACTERS_SHOWN])) for text in (old, new))
    line = Text()
    for kind, first, last, start, end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        removed, added = "".join(before[first:last]), "".join(after[start:end])
        if kind == "equal":
            line.append(removed)
        else:
            line.append(removed and f"[-{removed}-]", "red").append(added and f"{{+{added}+}}", "green")
    return line
