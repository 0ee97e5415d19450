"""The study's charts. Each function gives None where there is too little data to draw."""

import textwrap
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hackles.analysis.study.ablation import SETS
from hackles.analysis.study.drawing import (
    BLUE,
    GREY,
    RED,
    add_legend,
    label_of,
    new_figure,
    say_too_little,
    two_panels,
)
from hackles.analysis.study.results import Study, auc_grid, mean_auc, measure_grid


def tone_distributions(study: Study, *, narrow: bool) -> Figure | None:
    if not _has_interval(study, "discussion_gap"):
        return None
    part, across = study.pooled, 3 if narrow else 5
    down = ceil(len(study.scores) / across)
    figure = new_figure(0.5 + down * (1.25 if narrow else 1.7), narrow=narrow)
    for n, score in enumerate(study.scores):
        axes, tones = figure.add_subplot(down, across, n + 1), part.tones[:, n]
        axes.set(yticks=[])
        axes.set_title(label_of(score), fontsize=9 if narrow else 10)
        axes.spines["left"].set_visible(False)
        if np.isnan(part.measures["discussion_gap"].low[n]):
            say_too_little(axes)
            continue
        edges = np.linspace(0, np.nanquantile(tones, 0.99) + 1e-4, 21)
        for kind, colour, name in ((1, RED, "controversial"), (0, BLUE, "other")):
            group = tones[(part.kinds == kind) & ~np.isnan(tones)]
            label = None if n else f"{name} discussions ({len(group):,})"
            shares = np.histogram(group, edges)[0] / len(group)
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.4, label=label)
            axes.axvline(group.mean(), color=colour, linewidth=1)
        axes.xaxis.set_major_locator(MaxNLocator(2))
        axes.xaxis.set_major_formatter("{x:g}")
    add_legend(figure, narrow=narrow)
    return figure


def gaps(study: Study, *, narrow: bool) -> Figure | None:
    if not _has_interval(study, "emotion_gap"):
        return None
    figure, panels = two_panels(1.1 + 0.25 * len(study.scores), narrow=narrow)
    titles = {"emotion_gap": "Comments", "discussion_gap": "Discussions"}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        first = name == "emotion_gap"
        _score_rows(axes, study, title, "Controversial less other", name)
        if len(study.subreddits) > 1 and _has_interval(study, name):
            values = measure_grid(study, name)[0]
            rows = np.tile(np.arange(len(study.scores)), len(values)) + 0.22
            axes.plot(values.ravel(), rows, "|", color=GREY, alpha=0.6, label="a subreddit" * first)
        _intervals(axes, study, name, RED, -0.12, "all pooled, with its 95% interval" * first)
    add_legend(figure, narrow=narrow)
    return figure


def impacts(study: Study, *, narrow: bool) -> Figure | None:
    if not _has_interval(study, "emotional_impact"):
        return None
    figure, (position, replies) = two_panels(1.2 + 0.3 * len(study.scores), narrow=narrow)
    _score_rows(position, study, "By position", "Successors less predecessors", "emotional_impact")
    _score_rows(replies, study, "On its own replies", "Replies less predecessors", "reply_impact")
    _intervals(position, study, "emotional_impact", RED, -0.22, "after a controversial comment")
    _intervals(position, study, "placebo_impact", GREY, 0, "placebo: after an ordinary one")
    _intervals(position, study, "impact_beyond_placebo", BLUE, 0.22, "the difference")
    _intervals(replies, study, "reply_impact", RED, -0.22, "")
    _intervals(replies, study, "reply_impact_beyond_placebo", BLUE, 0.22, "")
    add_legend(figure, narrow=narrow)
    return figure


def ablation_means(study: Study, *, narrow: bool) -> Figure | None:
    if np.isnan(mean_auc(study, "auc", "a")):
        return None
    figure = new_figure(6.4 if narrow else 4.4, narrow=narrow)
    axes, rows = figure.subplots(), range(len(study.sets))
    styles = {"auc": (RED, "the paper's folds"), "auc_by_thread": (BLUE, "folds of whole threads")}
    for folding, (colour, label) in styles.items():
        if not np.isnan(means := [mean_auc(study, folding, s) for s in study.sets]).all():
            axes.plot(means, rows, "o", color=colour, label=label)
    labels = (f"{SETS[s]} ({s})" if len(s) == 1 else SETS[s] for s in study.sets)
    axes.set_yticks(rows, [textwrap.fill(label, 25 if narrow else 60) for label in labels])
    axes.axvline(0.5, color="black", linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(3 if narrow else 8, steps=[1, 2, 5, 10]))
    axes.set(xlabel="Mean ROC-AUC", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(alpha=0.2)
    add_legend(figure, narrow=narrow)
    return figure


def auc_and_removal(study: Study, *, narrow: bool) -> Figure | None:
    posting, everything = auc_grid(study, "hm").T
    removed = np.array([part.dataset["share_removed"] for part in study.subreddits.values()])
    if len(measured := np.flatnonzero(np.isfinite(everything))) < 3:
        return None
    figure = new_figure(4, narrow=narrow)
    axes, names = figure.subplots(), list(study.shown.values())
    axes.vlines(removed, posting, everything, color=GREY, linewidth=0.6)
    axes.plot(removed, everything, "o", color=RED, label="all activity and emotions (m)")
    axes.plot(removed, posting, "o", color=BLUE, markersize=4, label="known at posting time (h)")
    for row in measured[np.argsort(-removed[measured])][: 3 if narrow else 6]:
        place = removed[row], max(everything[row], posting[row])
        axes.annotate(names[row], place, (0, 5), textcoords="offset points", ha="center", size=7)
    axes.xaxis.set_major_locator(MaxNLocator(4 if narrow else 8))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Share of comments removed by moderators", ylabel="ROC-AUC")
    axes.margins(x=0.2 if narrow else 0.1, y=0.1)
    add_legend(figure, narrow=narrow)
    return figure


def _has_interval(study: Study, name: str) -> bool:
    return not np.isnan(study.pooled.measures[name].low[0])


def _score_rows(axes: Axes, study: Study, title: str, unit: str, measure: str) -> None:
    """A panel with a row for each score."""
    count = len(study.scores)
    axes.set(title=title, xlabel=unit, ylim=(count - 0.5, -0.5))
    axes.set_yticks(range(count), list(map(label_of, study.scores)))
    if not _has_interval(study, measure):
        say_too_little(axes)
        return
    axes.axvline(0, color="black", linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(axis="x", alpha=0.2)


def _intervals(axes: Axes, study: Study, name: str, colour: str, shift: float, label: str) -> None:
    if _has_interval(study, name):
        value, low, high, _ = study.pooled.measures[name]
        rows = np.where(np.isnan(low), np.nan, np.arange(len(value)) + shift)
        axes.hlines(rows, low, high, color=colour, linewidth=2)
        axes.plot(value, rows, "o", color=colour, markersize=4.5, label=label)
