"""The study's figures. Each function gives None where there is too little data to draw."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hackles.analysis.study.ablation import SETS
from hackles.analysis.study.results import Study, mean_auc
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.models import Numbers

RED, BLUE, GREY = "#c8401f", "#2c6fad", "#8a8a8a"
MOST_ROWS = 60
NAMES = [name.replace("_", " ") for name in EMOTIONS]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hackles",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def draw_all(study: Study) -> dict[str, str | None]:
    """Each figure's name, and its SVG."""
    figures: dict[str, Callable[[Study], Figure | None]] = {
        "discussion-tone": tone_distributions,
        "emotion-gap": gaps,
        "emotion-gap-map": partial(measure_map, "emotion_gap"),
        "discussion-gap-map": partial(measure_map, "discussion_gap"),
        "impact": impacts,
        "impact-map": partial(measure_map, "emotional_impact"),
        "ablation": ablation_means,
        "ablation-map": ablation_map,
        "auc-and-removal": auc_and_removal,
    }
    with matplotlib.rc_context(_STYLE):
        return {name: _svg(draw(study)) for name, draw in figures.items()}


def _svg(figure: Figure | None) -> str | None:
    if not figure:
        return None
    figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _figure(height: float) -> Figure:
    return Figure((8.5, height), layout="constrained")


def tone_distributions(study: Study) -> Figure | None:
    part = study.pooled
    groups = [part.tones[(part.kinds == n) & ~np.isnan(part.tones[:, 0])] for n in (1, 0)]
    if min(map(len, groups)) < 5:
        return None
    figure = _figure(3.9)
    for n, axes in enumerate(figure.subplots(2, 5).flat):
        edges = np.linspace(0, np.quantile(np.vstack(groups)[:, n], 0.99) + 1e-4, 21)
        for tones, colour, name in zip(
            groups, (RED, BLUE), ("controversial", "other"), strict=True
        ):
            shares = np.histogram(tones[:, n], edges)[0] / len(tones)
            label = None if n else f"{name} discussions ({len(tones):,})"
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.4, label=label)
            axes.axvline(tones[:, n].mean(), color=colour, linewidth=1)
        axes.set(title=NAMES[n], yticks=[])
        axes.locator_params("x", nbins=2)
        axes.spines["left"].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _intervals(axes: Axes, study: Study, name: str, colour: str, shift: float, label: str) -> None:
    value, low, high, _ = study.pooled.measures[name]
    rows = np.arange(len(EMOTIONS)) + shift
    axes.hlines(rows, low, high, color=colour, linewidth=2)
    axes.plot(value, rows, "o", color=colour, markersize=4.5, label=label)
    axes.set(yticks=range(len(NAMES)), yticklabels=NAMES, ylim=(len(NAMES) - 0.5, -0.5))
    axes.axvline(0, color="black", linewidth=0.6)
    axes.grid(axis="x", alpha=0.2)


def _has_interval(study: Study, name: str) -> bool:
    return not np.isnan(study.pooled.measures[name].low[0])


def gaps(study: Study) -> Figure | None:
    if not _has_interval(study, "emotion_gap"):
        return None
    figure, titles = _figure(3.8), {"emotion_gap": "Comments", "discussion_gap": "Discussions"}
    for axes, (name, title) in zip(figure.subplots(1, 2, sharey=True), titles.items(), strict=True):
        first = name == "emotion_gap"
        values = _grid(study, name)[0]
        rows = np.tile(np.arange(len(EMOTIONS)), len(values)) + 0.22
        axes.plot(values.ravel(), rows, "|", color=GREY, alpha=0.6, label="a subreddit" * first)
        _intervals(axes, study, name, RED, -0.12, "all pooled, with its 95% interval" * first)
        axes.set(title=title, xlabel="Controversial less other")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def impacts(study: Study) -> Figure | None:
    if not _has_interval(study, "emotional_impact"):
        return None
    figure = _figure(4.2)
    position, replies = figure.subplots(1, 2, sharey=True)
    _intervals(position, study, "emotional_impact", RED, -0.22, "after a controversial comment")
    _intervals(position, study, "placebo_impact", GREY, 0, "placebo: after an ordinary one")
    _intervals(position, study, "impact_beyond_placebo", BLUE, 0.22, "the difference")
    _intervals(replies, study, "reply_impact", RED, -0.22, "")
    _intervals(replies, study, "reply_impact_beyond_placebo", BLUE, 0.22, "")
    position.set(title="By position", xlabel="Successors less predecessors")
    replies.set(title="On its own replies", xlabel="Replies less predecessors")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _grid(study: Study, name: str) -> tuple[Numbers, Numbers]:
    """By subreddit: the values that have an interval, and whether that leaves out zero."""
    estimates = [part.measures[name] for part in study.subreddits.values()]
    values = np.array([np.where(np.isnan(e.low), np.nan, e.value) for e in estimates])
    return values, np.array([e.low * e.high > 0 for e in estimates])


def _map(
    study: Study, values: Numbers, bold: Numbers, columns: Sequence[str], centre: float, form: str
) -> Figure | None:
    if np.isnan(values[:MOST_ROWS]).all():
        return None
    names, values = list(study.subreddits)[:MOST_ROWS], values[:MOST_ROWS]
    figure, reach = (
        _figure(0.9 + 0.2 * len(names)),
        np.nanquantile(abs(values - centre), 0.98) + 1e-9,
    )
    axes = figure.subplots()
    axes.pcolormesh(values, cmap="RdBu_r", vmin=centre - 1.3 * reach, vmax=centre + 1.3 * reach)
    for row, line in enumerate(values):
        if np.isnan(line).all():
            axes.text(0.2, row + 0.55, "too little data", va="center", color=GREY, fontsize=7)
        for column in np.flatnonzero(~np.isnan(line)):
            axes.text(
                column + 0.5,
                row + 0.55,
                format(line[column], form),
                ha="center",
                va="center",
                fontsize=7,
                weight="bold" if bold[row, column] else "normal",
                color="white" if abs(line[column] - centre) > 0.8 * reach else "black",
            )
    axes.set_xticks(np.arange(len(columns)) + 0.5, [name.replace(" ", "\n") for name in columns])
    axes.set_yticks(np.arange(len(names)) + 0.5, [f"r/{name}" for name in names])
    axes.set_ylim(len(names), 0)
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    return figure


def measure_map(name: str, study: Study) -> Figure | None:
    return _map(study, *_grid(study, name), NAMES, 0, "+.3f")


def _aucs(study: Study, sets: Sequence[str]) -> Numbers:
    found = (part.scores for part in study.subreddits.values())
    return np.array([[scores.get(("auc", s), [np.nan])[0] for s in sets] for scores in found])


def ablation_map(study: Study) -> Figure | None:
    values = _aucs(study, list(SETS))
    best = values == np.nan_to_num(values).max(1, keepdims=True)
    return _map(study, values, best, list(SETS), 0.5, ".3f")


def ablation_means(study: Study) -> Figure | None:
    if np.isnan(mean_auc(study, "auc", "a")):
        return None
    figure = _figure(4.2)
    axes, rows = figure.subplots(), range(len(SETS))
    styles = {"auc": (RED, "the paper's folds"), "auc_by_thread": (BLUE, "folds of whole threads")}
    for folding, (colour, label) in styles.items():
        axes.plot([mean_auc(study, folding, s) for s in SETS], rows, "o", color=colour, label=label)
    axes.set_yticks(rows, [f"{text} ({s})" if len(s) == 1 else text for s, text in SETS.items()])
    axes.axvline(0.5, color="black", linewidth=0.6)
    axes.set(xlabel="ROC-AUC, mean of the subreddits", ylim=(len(SETS) - 0.5, -0.5))
    axes.grid(alpha=0.2)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def auc_and_removal(study: Study) -> Figure | None:
    posting, everything = _aucs(study, "hm").T
    removed = np.array([part.dataset["share_removed"] for part in study.subreddits.values()])
    if np.isfinite(everything).sum() < 3:
        return None
    figure = _figure(4)
    axes = figure.subplots()
    axes.vlines(removed, posting, everything, color=GREY, linewidth=0.6)
    axes.plot(removed, everything, "o", color=RED, label="everything (m)")
    axes.plot(removed, posting, "o", color=BLUE, markersize=4, label="known at posting time (h)")
    names = list(study.subreddits)
    for row in np.argsort(-np.where(np.isnan(everything), -1, removed))[:6]:
        place = removed[row], everything[row]
        axes.annotate(f"r/{names[row]}", place, (4, 4), textcoords="offset points", fontsize=7)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Share of comments removed by moderators", ylabel="ROC-AUC")
    axes.margins(x=0.1)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
