"""The four dashboards."""

import json
from typing import Any

from grafana_foundation_sdk.builders import table
from grafana_foundation_sdk.builders.dashboard import Dashboard, DashboardLink, TextBoxVariable
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import VariableOption

from hackles.app.grafana import queries as sql
from hackles.app.grafana.parts import (
    DASHED_BASELINE,
    bars,
    board,
    choice,
    grid,
    lines,
    marks,
    queried,
)
from hackles.schemas.emotions import EMOTIONS

_TO_THREAD = (
    "/d/hackles-thread?var-thread=${__data.fields.thread}"
    "&${datasource:queryparam}&${__url_time_range}"
)


def dashboards() -> dict[str, dict[str, Any]]:
    """Grafana's JSON for each, by its uid."""
    found = {}
    for builder in (_tone(), _thread(), _models(), _pipeline()):
        built = json.loads(JSONEncoder().encode(builder.build()))
        for number, panel in enumerate(built["panels"], 1):
            panel["id"] = number
        found[built["uid"]] = built
    return found


def _tone() -> Dashboard:
    return (
        board("tone", "tone", "24h")
        .with_variable(queried("subreddit", sql.SUBREDDITS))
        .with_variable(choice("emotion", "Emotion", *EMOTIONS))
        .annotation(marks("Fights", "red", sql.SUBREDDIT_FIGHTS))
        .annotation(marks("Angry threads", "orange", sql.SUBREDDIT_ANGER))
        .annotation(marks("Gaps", "gray", sql.GAP_REGIONS))
        .with_panel(
            grid(
                "Latest fights", "As they stand. Click one to open it.", sql.FIGHTS, span=24
            ).data_links([DashboardLink("Open the thread").url(_TO_THREAD)])
        )
        .with_panel(
            lines("$emotion", "The mean score, and that of the week before.", sql.EMOTION)
            .min(0)
            .with_override(*DASHED_BASELINE)
        )
        .with_panel(bars("Comments", "A mean of few comments says little.", sql.VOLUME))
        .with_panel(
            lines(
                "Ten emotions against their baselines",
                "Each mean score, less that of the week before. Zero is usual.",
                sql.AGAINST_BASELINES,
                span=24,
            ).axis_centered_zero(True)
        )
        .with_panel(
            grid("Shifts", "The end of the time range, largest shift first.", sql.SHIFTS, span=9)
        )
        .with_panel(_threads("Hottest threads", sql.HOTTEST, span=15))
    )


def _threads(title: str, query: str, span: int) -> table.Panel:
    panel = grid(title, "By heat at the last comment. Click one to open it.", query, span=span)
    return panel.data_links([DashboardLink("Open the thread").url(_TO_THREAD)])


def _thread() -> Dashboard:
    flag_at = TextBoxVariable("flag_at").label("Flag forecasts from").default_value("0.1")
    return (
        board("thread", "one thread", "24h")
        # A query variable would drop a linked thread that is not among its options.
        .with_variable(TextBoxVariable("thread").label("Thread"))
        .with_variable(flag_at.current(VariableOption(True, "0.1", "0.1")))
        .annotation(marks("Fights", "red", sql.THREAD_FIGHTS))
        .annotation(marks("Angry thread", "orange", sql.THREAD_ANGER))
        .with_panel(grid("Thread", "As of its last comment.", sql.THREAD, span=24, height=4))
        .with_panel(
            lines(
                "Anger", "Each dot is the mean of a comment and the eleven before it.", sql.TIMELINE
            )
            .min(0)
            .with_override(*DASHED_BASELINE)
        )
        .with_panel(lines("Heat", "Zero is as angry as the subreddit usually is.", sql.HEAT))
        .with_panel(
            lines("Hostility", "Each dot is one comment's score.", sql.HOSTILITY, span=24)
            .min(0)
            .max(1)
        )
        .with_panel(
            grid(
                "Tone before and after each flagged comment",
                "Comments with a high forecast, or with Reddit's controversial flag. Before is "
                "the mean of all earlier comments; after, of those in the next hour.",
                sql.FLAGGED,
                span=24,
            )
        )
        .with_panel(_threads("Pick a thread", sql.HOTTEST_ANYWHERE, span=24))
    )


def _models() -> Dashboard:
    return (
        board("models", "models", "30d")
        .with_variable(queried("subreddit", sql.SUBREDDITS))
        .with_variable(choice("horizon", "Minutes after posting", "60", "15", "5", "0"))
        .annotation(marks("Drift", "orange", sql.DRIFTS))
        .with_panel(
            lines(
                "ROC-AUC",
                "By day of posting, once labels are in. Each model is stacked on the one before: "
                "starter, lightgbm, river.",
                sql.ACCURACY,
            ).display_name("${__field.labels.name}")
        )
        .with_panel(
            lines("Calibration", "The mean forecast, and the share flagged.", sql.CALIBRATION)
            .unit("percentunit")
            .min(0)
        )
        .with_panel(
            lines(
                "Drift",
                "The online model's odds of controversy here, against the periodic model's.",
                sql.DRIFT,
                span=24,
            )
        )
        .with_panel(grid("Versions", "Each retraining and rollback.", sql.VERSIONS, span=24))
    )


def _pipeline() -> Dashboard:
    silent = "A break means that no shard reported."
    return (
        board("pipeline", "pipeline", "6h")
        .annotation(marks("Gaps", "gray", sql.GAP_REGIONS))
        .with_panel(
            lines("Lag", f"From a poll to its storage, at worst. {silent}", sql.LAG, every="1m")
            .unit("s")
            .min(0)
        )
        .with_panel(lines("Comments a second", silent, sql.THROUGHPUT, every="1m").min(0))
        .with_panel(bars("Dead letters", "Bad records.", sql.DEAD_LETTER_COUNTS, every="1m"))
        .with_panel(grid("Latest dead letters", "Where and why.", sql.DEAD_LETTERS, height=9))
        .with_panel(grid("Gaps", "When comments may have been missed.", sql.GAPS, span=24))
    )
