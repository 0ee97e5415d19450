"""`backtest`: how good the forecasts would have been on a user's own history."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hackles.cli import inputs, options
from hackles.cli.monitor import run_replay
from hackles.cli.text import figure, table
from hackles.formatting import counted

if TYPE_CHECKING:
    from hackles.analysis.backtest import Backtest, Figures, Result

_LEGEND = """\
starter: as shipped. lightgbm: with the periodic model. river: with the online model too.
paper-h: the paper's features at posting time. paper-m: all of them, with the finished thread.
The paper's models learnt from other threads of these files, later ones included."""


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.DUMP)
@inputs.part
@inputs.column
@options.as_json
@click.option(
    "--plots",
    metavar="DIR",
    type=options.FOLDER,
    help="Draw plots in this folder.",
)
@click.option("--data", metavar="DIR", help="Keep the replay in this folder, and reuse it.")
@options.alert_heat
@options.learn
@options.model
@options.config
def backtest(
    files: tuple[str, ...],
    as_json: bool,
    plots: Path | None,
    data: str | None,
    **flags: Any,
) -> None:
    """Measure forecasts and alerts on dump files that have Reddit's controversial flag.

    It replays them into a scratch store, so each forecast is made before its label is learnt.
    """
    from tempfile import TemporaryDirectory

    import msgspec

    from hackles.analysis import backtest as measures
    from hackles.app.settings import load_settings
    from hackles.app.slices import within
    from hackles.app.stores import reading

    dumps = inputs.pop_dumps(files, flags)
    if plots:
        plots.mkdir(parents=True, exist_ok=True)  # so that a bad path fails before the work
    with TemporaryDirectory(prefix="hackles-backtest-") as scratch:
        settings = load_settings(data=data or scratch, **flags)
        run_replay(dumps, settings, announce=lambda *_: None)
        with reading(settings, "backtest") as read:
            report = measures.backtest(
                within(read, dumps.part), settings.learn, settings.policies()
            )
    click.echo(msgspec.json.encode(report) if as_json else _describe(report))
    if plots:
        from hackles.analysis.backtest_plots import write_plots

        click.echo(f"Drew {', '.join(map(str, write_plots(report, plots)))}.", err=True)


def _describe(report: "Backtest") -> str:
    head = "ROC-AUC (95%)", "Average precision", "Top 1%", "Calibration error"
    overall = table(
        ("Model", "Minutes", "Mean ROC-AUC (95%)", *head),
        (
            (*_name(r), _ranged(r.mean_roc_auc, r.mean_roc_auc_interval), *_cells(r.overall))
            for r in report.results
        ),
    )
    each = report.results[0].subreddits
    by_subreddit = table(
        ("Subreddit", "Comments", "Controversial", "Model", "Minutes", *head),
        (
            (f"r/{name}", one.comments, one.controversial, *_name(r), *_cells(r.subreddits[name]))
            for name, one in sorted(each.items(), key=lambda item: item[1].controversial)
            for r in report.results
        ),
    )
    summary = (
        f"All subreddits: {report.labelled:,} of {counted(report.comments, 'comment')} have a "
        f"usable flag, and {report.controversial / report.labelled:.1%} of those are controversial."
        f"\nThe mean is over the {counted(len(report.mean_over), 'subreddit')} with at least 100 "
        "such; the other figures are pooled."
    )
    return "\n\n".join(
        [by_subreddit] * (len(each) > 1) + [summary, overall, _LEGEND, *_alerts(report)]
    )


def _alerts(report: "Backtest") -> list[str]:
    levels = report.alerts
    head = "Next 20: times as controversial", "Times as angry", "Minutes of warning"
    outcomes = table(
        ("Sensitivity", "Alerts", "Of threads", "Rule", *head),
        (
            (
                *(level.sensitivity, one.alerts, f"{level.share_of_threads:.1%}", one.rule),
                *(figure(one.times_as_controversial, 2), figure(one.times_as_angry, 2)),
                figure(one.minutes_of_warning, 0),
            )
            for level in levels
            for one in level.outcomes
        ),
    )
    daily = table(
        ("Alerts a day, before the budget", *(level.sensitivity for level in levels)),
        (
            (f"r/{name}", *(figure(level.alerts_a_day[name], 1) for level in levels))
            for name in levels[0].alerts_a_day
        ),
    )
    return [daily, outcomes]


def _name(result: "Result") -> tuple[str, object]:
    return result.model, "all" if result.horizon is None else result.horizon


def _cells(one: "Figures") -> tuple[str, ...]:
    plain = one.average_precision, one.top_1_percent_precision, one.calibration_error
    return _ranged(one.roc_auc, one.roc_auc_interval), *map(figure, plain)


def _ranged(value: float, interval: tuple[float, float]) -> str:
    low, high = map(figure, interval)
    return figure(value) + (f" ({low} to {high})" if low != "-" else "")
