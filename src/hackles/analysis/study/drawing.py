"""What the study's figures share: colours, sizes and SVG."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hackles.analysis.enough import TOO_LITTLE

RED, BLUE, GREY = "#c8401f", "#2c6fad", "#8a8a8a"
_WIDE, _NARROW = 8.5, 3.7  # inches; the narrow one fills a phone at about its own size
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hackles",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
}


def svg_of(draw: Callable[[], Figure | None]) -> str | None:
    with matplotlib.rc_context(_STYLE):
        if not (figure := draw()):
            return None
        metadata = {"Date": None, "Creator": None}
        figure.savefig(text := io.StringIO(), format="svg", metadata=metadata)
    return text.getvalue()


def new_figure(height: float, *, narrow: bool = False) -> Figure:
    return Figure((_NARROW if narrow else _WIDE, height), layout="constrained")


def two_panels(height: float, *, narrow: bool) -> tuple[Figure, Sequence[Axes]]:
    """Side by side, or one above the other."""
    figure = new_figure(height * (2 if narrow else 1), narrow=narrow)
    return figure, list(figure.subplots(*((2, 1) if narrow else (1, 2)), sharey=True))


def add_legend(figure: Figure, *, narrow: bool) -> None:
    figure.legend(loc="outside lower center", ncols=1 if narrow else 3)


def say_too_little(axes: Axes) -> None:
    note = TOO_LITTLE.capitalize()
    axes.text(0.5, 0.5, note, transform=axes.transAxes, ha="center", va="center", color=GREY)
    axes.set(xticks=[], xlabel="")


def label_of(score: str) -> str:
    return score.replace("_", " ")
