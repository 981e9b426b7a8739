"""A report as one offline HTML file, with its conclusion first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    chart: str = ""  # a data URL
    table: Sequence[Sequence[str]] = ()  # the headings, then the rows
    names: int = 1  # how many of the table's columns hold words


def page(title: str, conclusion: Sequence[str], sections: Iterable[Section | None], command: str = "") -> str:
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(title=title, conclusion=conclusion, command=command, sections=filter(None, sections))
    )
