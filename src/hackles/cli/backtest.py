"""`backtest`: what a team would have been sent, and how good the forecasts would have been."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hackles.app.platforms import describe
from hackles.cli import inputs, options
from hackles.cli.monitor import run_replay
from hackles.cli.text import figure, table
from hackles.formatting import counted, listed

if TYPE_CHECKING:
    from hackles.analysis.backtest import Backtest, Figures, Result

PAGE = "hackles-backtest.html"
_LEGEND = """\
starter: as shipped. lightgbm: with the periodic model. river: with the online model too.
paper-h: the paper's features at posting time. paper-m: all of them, with the finished thread.
The paper's models learnt from other threads of these files, later ones included."""


@click.command()
@click.argument("files", metavar="FILE|ADDRESS...", nargs=-1, required=True, type=inputs.HISTORY)
@inputs.part
@inputs.column
@inputs.site
@options.as_json
@click.option(
    "--page",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help=f"Write the page of alerts here.  [default: {PAGE}]",
)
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
    page: Path | None,
    plots: Path | None,
    data: str | None,
    **flags: Any,
) -> None:
    """Show what your team would have been sent, had Hackles been watching.

    It counts the messages a day at each sensitivity, and writes a page of the alerts. If the
    files have Reddit's controversial flag, it measures the forecasts too.

    Given the ADDRESS of a Lemmy community or a Discourse forum, it fetches the last week, or all
    from --since on.
    """
    from tempfile import TemporaryDirectory

    import msgspec

    from hackles.analysis import backtest as measures
    from hackles.app.settings import load_settings
    from hackles.app.slices import within
    from hackles.app.stores import reading
    from hackles.cli.preview import preview, preview_text

    dumps = inputs.pop_dumps(files, flags)
    page = page or (None if as_json else (plots or Path()) / PAGE)
    for folder in filter(None, (plots, page and page.parent)):
        folder.mkdir(parents=True, exist_ok=True)  # so that a bad path fails before the work
    with TemporaryDirectory(prefix="hackles-backtest-") as scratch:
        settings = load_settings(data=data or scratch, **flags)
        run_replay(dumps, settings, announce=lambda *_: None)
        with reading(settings, "backtest") as read:
            part = within(read, dumps.part)
            report = measures.backtest(part, settings.learn, settings.policies())
            report.messages = preview(part, settings.policies(), page)
    if as_json:
        click.echo(msgspec.json.encode(report))
    else:
        click.echo(f"{preview_text(report.messages, page)}\n\n{_describe(report)}")
    if plots and _is_measured(report):
        from hackles.analysis.backtest_plots import write_plots

        click.echo(f"Drew {', '.join(map(str, write_plots(report, plots, describe)))}.", err=True)
    elif plots:
        click.echo("There is too little data for plots of the forecasts.", err=True)


def _is_measured(report: "Backtest") -> bool:
    return bool(report.results) and not report.results[0].overall.too_little_data


def _describe(report: "Backtest") -> str:
    from hackles.analysis.backtest import MEAN_FLAGS
    from hackles.analysis.enough import RULE

    if not report.results:
        return (
            "The forecasts were not measured. That takes comments that are known to be "
            "controversial, and others known not to be, from a day or more after posting."
        )
    if not _is_measured(report):
        found = counted(report.controversial, "controversial comment")
        return f"There is too little data to measure the forecasts: {found}. {RULE}"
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
        ("Community", "Comments", "Controversial", "Model", "Minutes", *head),
        (
            (
                describe(name).display,
                one.comments,
                one.controversial,
                *_name(r),
                *_cells(r.subreddits[name]),
            )
            for name, one in sorted(each.items(), key=lambda item: item[1].controversial)
            for r in report.results
            if not one.too_little_data
        ),
    )
    few = [
        f"{describe(n).display} ({one.controversial})"
        for n, one in each.items()
        if one.too_little_data
    ]
    summary = (
        f"All communities: {report.labelled:,} of {counted(report.comments, 'comment')} have a "
        f"usable flag, and {report.controversial / report.labelled:.1%} of those are controversial."
    )
    if report.mean_over:
        summary += (
            f"\nThe mean is over the {counted(len(report.mean_over), 'subreddit')} with at least "
            f"{MEAN_FLAGS} such; the other figures are pooled."
        )
    return "\n\n".join(
        [_angry_alerts(report), "How good the forecasts of controversy were:"]
        + [by_subreddit] * (len(each) > 1 and len(few) < len(each))
        + [f"Too little data, with its controversial comments: {listed(few)}.\n{RULE}"] * bool(few)
        + [summary, overall, _LEGEND]
    )


def _angry_alerts(report: "Backtest") -> str:
    from hackles.analysis.enough import FEWEST_THREADS

    head = "Next 20: times as controversial", "Times as angry", "Minutes of warning"
    outcomes = table(
        ("Sensitivity", "Alerts", "Of threads", "Rule", *head),
        (
            (
                *(level.sensitivity, one.alerts, f"{level.share_of_threads:.1%}", one.rule),
                *(figure(one.times_as_controversial, 2), figure(one.times_as_angry, 2)),
                figure(one.minutes_of_warning, 0),
            )
            for level in report.alerts
            for one in level.outcomes
            if one.alerts >= FEWEST_THREADS
        ),
    )
    if all(level.alerts < FEWEST_THREADS for level in report.alerts):
        return "There were too few alerts about angry threads to say what follows them."
    return (
        f"What followed the alerts about angry threads:\n\n{outcomes}\n"
        f"A dash means too little data. A sensitivity needs {FEWEST_THREADS} alerts to be listed."
    )


def _name(result: "Result") -> tuple[str, object]:
    return result.model, "all" if result.horizon is None else result.horizon


def _cells(one: "Figures") -> tuple[str, ...]:
    plain = one.average_precision, one.top_1_percent_precision, one.calibration_error
    return _ranged(one.roc_auc, one.roc_auc_interval), *map(figure, plain)


def _ranged(value: float, interval: tuple[float, float]) -> str:
    low, high = map(figure, interval)
    return figure(value) + (f" ({low} to {high})" if low != "-" else "")
