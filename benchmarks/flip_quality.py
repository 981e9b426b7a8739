"""How often the sentiment flip turns an independent classifier's verdict, how much it keeps, and how fast it runs.

python benchmarks/flip_quality.py --data natural.parquet --domains books,electronics,kitchen
"""

import time
from difflib import SequenceMatcher

from cisa_text.encoder.loading import load_trained
from cisa_text.transforms.sentiment import SentimentFlip
from common import parser, print_row, read

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def share_kept(text: str, edit: str) -> float:
    blocks = SequenceMatcher(None, text.split(), edit.split(), autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) / len(text.split())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", required=True, help="reviews, with text and domain columns")
    arguments.add_argument("--domains", required=True)
    arguments.add_argument("--rows", type=int, default=600, help="how many reviews to judge")
    flags = arguments.parse_args()
    reviews = read(flags.data)
    texts = reviews.text[reviews.domain.isin(flags.domains.split(","))].sample(frac=1, random_state=0)

    began = time.perf_counter()
    rows = texts.to_frame().assign(edit=SentimentFlip().edit_texts(texts.tolist(), seed=""))[: flags.rows]
    print(f"{len(texts) / (time.perf_counter() - began):,.0f} reviews a second")

    judge = load_trained(JUDGE)
    before, after = (judge.predict(list(rows[side]), [""] * len(rows), None).argmax(1) for side in ("text", "edit"))
    rows = rows.assign(turned=before != after, kept=list(map(share_kept, rows.text, rows.edit, strict=True)))
    print_row("verdict", "reviews", "turned", "words kept", heading=True)
    for verdict, own in rows.groupby(before):
        print_row(["negative", "positive"][verdict], len(own), f"{own.turned.mean():.0%}", f"{own.kept.mean():.0%}")


if __name__ == "__main__":
    main()
