"""The reports' pictures, each an SVG in a data URL."""

import warnings
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cisa_text.report.terminal import printable

Line = tuple[Sequence[float], Sequence[float]]

WIDTH, MOST_NAME_CHARACTERS, MOST_COLOURS = 8.5, 32, 10
STYLE = {
    "text.parse_math": False,  # a $ in a user's label is a $
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "savefig.dpi": 160,
    "svg.hashsalt": "cisa-text",
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def chart[**P](draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def data_url(*arguments: P.args, **named: P.kwargs) -> str:
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings(action="ignore"):  # of glyphs
            draw(*arguments, **named).savefig(svg := BytesIO(), format="svg", metadata={"Date": None})
        return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"

    return data_url


@chart
def intervals(series: Mapping[str, Mapping[str, tuple[float, float]]], measure: str, zero: bool = False) -> Figure:
    """A colour for each series, and a row for each name in one, with its value and margin."""
    names = list(dict.fromkeys(name for points in series.values() for name in points))
    crowd = max(Counter(name for points in series.values() for name in points).values())
    figure = Figure((WIDTH, 1 + len(names) * (0.2 + 0.09 * crowd)))
    axes, taken = figure.subplots(), Counter[str]()
    for points in series.values():
        places = [names.index(name) + 0.8 * ((taken[name] + 0.5) / crowd - 0.5) for name in points]
        values, margins = zip(*points.values(), strict=True)
        axes.errorbar(values, places, xerr=margins, fmt="o", markersize=4)
        taken.update(list(points))
    if zero:
        axes.axvline(0, color="grey", linewidth=1)
    axes.set_yticks(range(len(names)), map(_name, names))
    axes.set(xlabel=measure, ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    if len(series) > 1:
        _legend(axes, axes.containers, list(series))
    return figure


@chart
def accuracies(series: Mapping[str, Line], x: str, diagonal: bool = False) -> Figure:
    figure = Figure((WIDTH, 3.2))
    axes, shown = figure.subplots(), list(series)[:MOST_COLOURS]
    _legend(axes, [axes.plot(*series[name], marker=".")[0] for name in shown], shown)
    if diagonal:
        axes.axline((1, 1), slope=1, color="grey", linewidth=1)
    axes.set(xlabel=x, ylabel="accuracy", ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    return figure


@chart
def panels(terms: Mapping[str, Mapping[str, Line]]) -> Figure:
    """A panel for each loss term, since their scales differ."""
    columns, kinds = min(3, len(terms)), list(dict.fromkeys(kind for series in terms.values() for kind in series))
    rows = -(-len(terms) // columns)
    figure, handles = Figure((WIDTH, 2.5 * rows)), {}
    for number, (term, series) in enumerate(terms.items(), 1):
        axes = figure.add_subplot(rows, columns, number, xlabel="step")
        axes.set_title(_name(term), fontsize="medium")
        for kind, line in series.items():
            (handles[kind],) = axes.plot(*line, marker=".", color=f"C{kinds.index(kind)}")
    figure.legend(handles.values(), handles, loc="outside upper right", ncols=len(handles))
    return figure


@chart
def points(phi: Mapping[str, Sequence[Any]]) -> Figure:
    figure = Figure((WIDTH, 4.2))
    for axes, role in zip(figure.subplots(1, 2), ("domain", "label"), strict=True):
        shown = sorted(name for name, _ in Counter(phi[role]).most_common(MOST_COLOURS))
        colours = [f"C{shown.index(name)}" if name in shown else "lightgrey" for name in phi[role]]
        axes.scatter(phi["x"], phi["y"], s=9, c=colours, alpha=0.7, linewidths=0, rasterized=True)
        axes.set(title=f"by {role}", xticks=[], yticks=[])
        handles = [axes.plot([], [], "o", color=f"C{number}")[0] for number in range(len(shown))]
        axes.legend(handles, map(_name, shown), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    return figure


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    axes.legend(handles, map(_name, names), loc="upper left", bbox_to_anchor=(1, 1))


def _name(text: str) -> str:
    return printable(text if len(text) <= MOST_NAME_CHARACTERS else f"{text[:MOST_NAME_CHARACTERS]}…")
