"""The README.md of an exported model."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cisa_text.evaluation.metrics import Scores
from cisa_text.report.terminal import SCORE_HEADINGS, score_cells
from cisa_text.settings import Settings

CARD = """\
---
library_name: transformers
pipeline_tag: text-classification
tags: [cisa-text]
---

# Text classifier

{base}, trained by cisa-text on {data} with {methods}. Labels: {labels}.

```python
from transformers import pipeline

classify = pipeline("text-classification", "path/to/this/folder", truncation=True)
classify({example})
```

`truncation=True` cuts a text at {max_length} tokens, as training did.

## Scores

Validation rows come from the training domains, and chose the checkpoint. Test domains were scored once, afterwards.

{table}
"""


def model_card(settings: Settings, classes: Sequence[str], splits: Mapping[str, Mapping[str, Scores]]) -> str:
    """Cards get published, so this one names no local path."""
    headings = ["split", *SCORE_HEADINGS]
    rows = [[split, *score_cells(*entry)] for split, domains in splits.items() for entry in domains.items()]
    lines = [headings, ["---"] * len(headings), *([_escape(cell) for cell in row] for row in rows)]
    return CARD.format(
        base=_escape(Path(settings.model).name if Path(settings.model).is_absolute() else settings.model),
        data="labelled texts" if settings.data else "generated demo reviews",
        methods=_escape(" and ".join(settings.method)),
        labels=_escape(", ".join(classes)),
        example='{"text": "A text.", "text_pair": "Its pair."}' if settings.text_pair_column else '"A text."',
        max_length=settings.max_length,
        table="\n".join(f"| {' | '.join(line)} |" for line in lines),
    )


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&!#~$])", r"\\\1", text)
