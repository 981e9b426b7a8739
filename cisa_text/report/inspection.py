"""What `cisa-text inspect` prints."""

from typing import Any

from cisa_text.errors import listing
from cisa_text.report.terminal import left_out, print_table, printable

MOST_LABELS_SHOWN, MOST_DOMAINS_SHOWN = 6, 60


def print_inspection(found: dict[str, Any]) -> None:
    sizes = ", ".join(f"{rows:,} {name.replace('_', ' ')}" for name, rows in found["rows"].items() if rows)
    _print(
        *found["notes"],
        f"Read {found['rows_read']:,} rows, of which {sum(found['rows'].values()):,} are used: {sizes}.",
    )
    _print(*left_out(found["dropped"]))
    _print(f"{found['duplicates']:,} rows repeat an earlier text. Copies never lie on both sides of a split.")
    _print_domains(found)
    tokens = found["tokens"]
    _print(
        f"Estimated tokens a text: median {tokens['median']:,}, 95th percentile {tokens['95th_percentile']:,}.",
        f"A cut at {tokens['max_length']:,} would truncate {tokens['share_of_texts_cut']:.1%} of the texts, "
        f"and lose {tokens['share_of_tokens_lost']:.1%} of the tokens.",
    )
    if found["command"]:
        _print("", "To train:", found["command"])


def _print_domains(found: dict[str, Any]) -> None:
    labels, attribute, domains = found["labels"][:MOST_LABELS_SHOWN], found["attribute"], found["domains"]
    rows = [
        [
            name + " (test)" * domain["held_out"],
            f"{domain['rows']:,}",
            *(f"{domain['labels'][label]:,} ({domain['labels'][label] / domain['rows']:.0%})" for label in labels),
            *(["n/a" if domain["attribute_link"] is None else f"{domain['attribute_link']:+.2f}"] if attribute else []),
        ]
        for name, domain in list(domains.items())[:MOST_DOMAINS_SHOWN]
    ]
    headings = [
        "domain",
        "rows",
        *(f"label {label}" for label in labels),
        *([f"link of {attribute}"] if attribute else []),
    ]
    print_table(headings, rows, names=1)
    if hidden := [*found["labels"][MOST_LABELS_SHOWN:], *list(domains)[MOST_DOMAINS_SHOWN:]]:
        _print(f"Only --json shows {listing(hidden)}.")
    links = [domain["attribute_link"] for domain in domains.values() if domain["attribute_link"] is not None]
    if len(links) > 1:
        _print(f"The link of {attribute} to the label runs from {min(links):+.2f} to {max(links):+.2f} across domains.")


def _print(*lines: str) -> None:
    for line in lines:
        print(printable(line))
