"""A backtest's plots."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hackles.analysis.backtest import Backtest, Result
from hackles.analysis.enough import TOO_LITTLE
from hackles.schemas.communities import Describe
from hackles.schemas.records import HORIZONS

COLOURS = {
    "starter": "#56b4e9",
    "lightgbm": "#0072b2",
    "river": "#d55e00",
    "paper-h": "#999999",
    "paper-m": "#222222",
}
NAMES = {
    "starter": "starter",
    "lightgbm": "starter + LightGBM",
    "river": "starter + LightGBM + river",
    "paper-h": "paper's set h (at posting)",
    "paper-m": "paper's set m (hindsight)",
}
SIZES = {"starter": (6, 13), "lightgbm": (3, 8), "river": (1.2, 4)}
"""Of line and dot. Until a model has learnt something it equals the one before, which must show."""
MOST_SUBREDDITS = 30


def write_plots(report: Backtest, folder: Path, describe: Describe) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    shown = min(MOST_SUBREDDITS, len(report.results[0].subreddits))
    plots: dict[str, Callable[[Axes, Backtest], None]] = {
        "horizons": _horizons,
        "calibration": _calibration,
        "subreddits": partial(_subreddits, describe),
    }
    for name, draw in plots.items():
        figure = Figure((8, 2 + 0.3 * shown if name == "subreddits" else 5), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
        draw(axes, report)
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(folder / f"{name}.png", dpi=130)
    return [folder / f"{name}.png" for name in plots]


def _horizons(axes: Axes, report: Backtest) -> None:
    steps = (0, *HORIZONS)
    for model, colour in COLOURS.items():
        if not (results := [result for result in report.results if result.model == model]):
            continue
        values, intervals = zip(*(_headline(result, report) for result in results), strict=True)
        if len(results) == 1:
            axes.axhline(values[0], color=colour, linestyle="--", label=NAMES[model])
        else:
            _line(axes, model, range(len(steps)), values)
            low, high = zip(*intervals, strict=True)
            axes.fill_between(range(len(steps)), low, high, color=colour, alpha=0.1, linewidth=0)
    axes.set_xticks(range(len(steps)), list(map(str, steps)))
    over = f"mean of {len(report.mean_over)} subreddits" if len(report.mean_over) > 1 else "overall"
    axes.set(title="Accuracy as a comment ages", xlabel="Minutes after posting")
    axes.set(ylabel=f"ROC-AUC, {over}, with 95% interval")


def _line(axes: Axes, model: str, x: Sequence[float], y: Sequence[float]) -> None:
    width, dot = SIZES.get(model, (1.2, 4))
    axes.plot(x, y, "o-", color=COLOURS[model], linewidth=width, markersize=dot, label=NAMES[model])


def _headline(result: Result, report: Backtest) -> tuple[float, tuple[float, float]]:
    if len(report.mean_over) > 1:
        return result.mean_roc_auc, result.mean_roc_auc_interval
    return result.overall.roc_auc, result.overall.roc_auc_interval


def _calibration(axes: Axes, report: Backtest) -> None:
    for result in report.results:
        if result.horizon in (HORIZONS[-1], None):
            forecast, found = zip(*result.overall.calibration, strict=True)
            _line(axes, result.model, forecast, found)
    axes.axline((0, 0), slope=1, color="#999999", linestyle=":", label="perfect")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.set(title=f"Calibration at {HORIZONS[-1]} minutes, by tenth of the comments")
    axes.set(xlabel="Mean forecast", ylabel="Share flagged as controversial")


def _subreddits(describe: Describe, axes: Axes, report: Backtest) -> None:
    ours = [result for result in report.results if result.horizon == HORIZONS[-1]][-1]
    each = ours.subreddits
    names = sorted(each, key=lambda name: -each[name].controversial)[:MOST_SUBREDDITS]
    rows = range(len(names))
    low, high = zip(*(each[name].roc_auc_interval for name in names), strict=True)
    axes.hlines(rows, low, high, color=COLOURS[ours.model], alpha=0.4, linewidth=3)
    for result in report.results:
        if result is ours or result.model.startswith("paper"):
            values = [result.subreddits[name].roc_auc for name in names]
            axes.plot(values, rows, "o", color=COLOURS[result.model], label=NAMES[result.model])
    for row, name in enumerate(names):
        if each[name].too_little_data:
            across = axes.get_yaxis_transform()
            axes.text(0.02, row, TOO_LITTLE, transform=across, va="center", color="#666666")
    axes.set_yticks(rows, [f"{describe(n).display} ({each[n].controversial:,})" for n in names])
    axes.set(title=f"At {HORIZONS[-1]} minutes, by subreddit (controversial comments)")
    axes.set(xlabel="ROC-AUC, with 95% interval", ylim=(len(names) - 0.5, -0.5))
