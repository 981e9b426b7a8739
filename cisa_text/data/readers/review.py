"""The Multi-Domain Sentiment Dataset's `.review` files, which look like XML and are not."""

import re
from collections.abc import Iterator

import pandas as pd

from cisa_text.data.readers.contract import Reader, in_chunks
from cisa_text.errors import InputError

FIELDS = (
    *("unique_id", "asin", "product_name", "product_type", "helpful", "rating"),
    *("title", "date", "reviewer", "reviewer_location", "review_text"),
)
FIELD = re.compile(rf"<({'|'.join(FIELDS)})>(.*?)</\1>", re.DOTALL)


class ReviewReader(Reader):
    suffixes = (".review",)

    def chunks(self) -> Iterator[pd.DataFrame]:
        return in_chunks(self._records(), FIELDS)

    def _records(self) -> Iterator[dict[str, str]]:
        lines: list[str] = []
        with self.open_text(errors="replace") as file:
            for line in file:
                lines.append(line.replace("\r\n", "\n").replace("\x1a", "\ufffd"))  # 0x1A stands for a lost character
                if line.strip() == "</review>":
                    # Of a repeated tag, the first counts.
                    yield {name: value.strip() for name, value in reversed(FIELD.findall("".join(lines)))}
                    lines = []
        if "<review>" in "".join(lines):
            raise InputError(f"{self.path} ends in the middle of a review. Use a whole copy.")
