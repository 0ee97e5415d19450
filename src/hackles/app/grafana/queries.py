"""The dashboards' queries, with the macros and variables of Grafana's ClickHouse data source.

Those that scan the journal go without FINAL, for speed. A row that a retry
wrote twice counts twice in a mean for the seconds until it is merged.
"""

from hackles.schemas.emotions import ANGER, EMOTIONS, UNIT
from hackles.storage.sql import COMMENT, PEOPLE, POST, score

_FROM, _TO = "toUInt32($__fromTime)", "toUInt32($__toTime)"
_SUBREDDIT = "subreddit = ${subreddit:singlequote}"
_THREAD = "thread_id = ${thread:singlequote}"
_WEEK = 7 * 86_400
_NAMES = str(list(EMOTIONS))


def _during(column: str) -> str:
    return f"{column} BETWEEN {_FROM} AND {_TO}"


def _bucket(column: str) -> str:
    return f"intDiv({column}, $__interval_s) * $__interval_s"


# A period with no row gets a null, which Grafana draws as a break in the line.
_FILLED = f"""ORDER BY time WITH FILL
    FROM toDateTime({_bucket(_FROM)}) TO $__toTime STEP $__interval_s"""


def _tone(columns: str) -> str:
    """Over `mean` and `usual`: arrays of each emotion in a period, and in the week before it."""
    return f"""
        SELECT toDateTime(period) AS time, {columns} FROM (
            SELECT period, sums / scored / {UNIT} AS mean,
                arrayMap((total, part) -> (total - part) / nullIf(week_scored - scored, 0) / {UNIT},
                    week_sums, sums) AS usual,
                sumForEach(sums) OVER week AS week_sums, sum(scored) OVER week AS week_scored
            FROM (
                SELECT {_bucket("at")} AS period, sumForEach(emotions) AS sums, count() AS scored
                FROM journal FINAL
                WHERE {_SUBREDDIT} AND at BETWEEN {_FROM} - {_WEEK} AND {_TO} AND {PEOPLE}
                GROUP BY period
            ) WINDOW week AS (ORDER BY period RANGE {_WEEK} PRECEDING)
        ) WHERE period + $__interval_s > {_FROM} {_FILLED}"""


SUBREDDITS = "SELECT DISTINCT toString(subreddit) AS name FROM thread_summaries ORDER BY name"

_CHOSEN = f"indexOf({_NAMES}, ${{emotion:singlequote}})"
EMOTION = _tone(f"toNullable(mean[{_CHOSEN}]) AS score, usual[{_CHOSEN}] AS baseline")
AGAINST_BASELINES = _tone(
    ", ".join(f"mean[{n}] - usual[{n}] AS {name}" for n, name in enumerate(EMOTIONS, 1))
)
VOLUME = f"""
    SELECT toDateTime({_bucket("at")}) AS time, toNullable(count()) AS comments FROM journal FINAL
    WHERE {_SUBREDDIT} AND {_during("at")} AND {COMMENT} GROUP BY time {_FILLED}"""
SHIFTS = f"""
    SELECT emotion, round(sum_now / scored_now / {UNIT}, 3) AS "last 3 hours",
        round((total - sum_now) / nullIf(scored - scored_now, 0) / {UNIT}, 3) AS "week before",
        round(100 * ("last 3 hours" / nullIf("week before", 0) - 1)) AS "change, %",
        scored_now AS comments
    FROM (
        SELECT sumForEach(sums) AS totals, sumForEachIf(sums, recent) AS sums_now,
            sum(count) AS scored, sumIf(count, recent) AS scored_now
        FROM (
            SELECT at > {_TO} - 10800 AS recent, sumForEach(emotions) AS sums, count() AS count
            FROM journal FINAL
            WHERE {_SUBREDDIT} AND at BETWEEN {_TO} - 10800 - {_WEEK} AND {_TO} AND {PEOPLE}
            GROUP BY recent
        ) HAVING scored_now > 0
    ) ARRAY JOIN {_NAMES} AS emotion, totals AS total, sums_now AS sum_now
    ORDER BY abs("last 3 hours" - "week before") DESC"""


def _hottest(where: str) -> str:
    return f"""
        WITH hottest AS (
            SELECT * FROM thread_summaries FINAL
            WHERE {where} AND {_during("last_comment_utc")} ORDER BY heat DESC LIMIT 20
        )
        SELECT thread_id AS thread, title, round(hottest.heat, 1) AS heat,
            round(peak_heat, 1) AS peak, comments, toDateTime(last_comment_utc) AS "last comment"
        FROM hottest LEFT JOIN (
            SELECT thread_id, text AS title FROM texts FINAL
            WHERE {POST} AND thread_id IN (SELECT thread_id FROM hottest)
        ) AS titles USING thread_id ORDER BY hottest.heat DESC"""


HOTTEST, HOTTEST_ANYWHERE = _hottest(_SUBREDDIT), _hottest("true")


def _alerts(where: str) -> str:
    """Grafana reads an annotation as HTML, so no title goes into one."""
    return f"""
        SELECT toDateTime(at) AS time,
            concat(if(kind = 'fight', 'Fight in ', 'Angry thread '), thread_id, ': ',
                arrayStringConcat(reasons, '. ')) AS text
        FROM standing_alerts WHERE {where} AND {_during("at")}"""


SUBREDDIT_FIGHTS, THREAD_FIGHTS, SUBREDDIT_ANGER, THREAD_ANGER = (
    _alerts(f"kind = '{kind}' AND {where}")
    for kind in ("fight", "angry")
    for where in (_SUBREDDIT, _THREAD)
)
FIGHTS = f"""
    WITH raised AS (
        SELECT * FROM standing_alerts WHERE kind = 'fight' AND {_SUBREDDIT} AND {_during("at")}
        ORDER BY at DESC LIMIT 50
    )
    SELECT thread_id AS thread, toDateTime(at) AS alerted, title,
        if(empty(latest), reasons, latest)[1] AS "what happened",
        round(100 * greatest(probability, highest)) AS "sure, %"
    FROM raised LEFT JOIN (
        SELECT incident_id, argMax(reasons, (at, size)) AS latest, max(probability) AS highest
        FROM fight_updates WHERE thread_id IN (SELECT thread_id FROM raised) GROUP BY incident_id
    ) AS updates USING incident_id LEFT JOIN (
        SELECT thread_id, text AS title FROM texts FINAL
        WHERE {POST} AND thread_id IN (SELECT thread_id FROM raised)
    ) AS titles USING thread_id ORDER BY alerted DESC"""
GAP_REGIONS = f"""
    SELECT toDateTime(start) AS time, toDateTime(end) AS timeEnd,
        concat('Comments in ', subreddit, ' may be missing') AS text
    FROM gaps FINAL WHERE end >= {_FROM} AND start <= {_TO}"""

THREAD = f"""
    SELECT (SELECT any(text) FROM texts FINAL WHERE {_THREAD} AND {POST}) AS title,
        subreddit, comments, participants, round(t.heat, 1) AS heat, round(peak_heat, 1) AS peak
    FROM thread_summaries AS t FINAL WHERE {_THREAD}"""
TIMELINE = f"""
    SELECT toDateTime(created_utc) AS time,
        avg(emotions[{ANGER + 1}] / {UNIT}) OVER (ORDER BY at, created_utc, id ROWS 11 PRECEDING)
            AS anger,
        usual_anger AS baseline
    FROM journal FINAL WHERE {_THREAD} AND {PEOPLE} AND {_during("created_utc")} ORDER BY time"""
HOSTILITY = f"""
    SELECT toDateTime(created_utc) AS time, {score("attack")} AS attack,
        {score("rudeness")} AS rudeness
    FROM journal FINAL WHERE {_THREAD} AND {PEOPLE} AND {_during("created_utc")} ORDER BY time"""
HEAT = f"""
    SELECT toDateTime(at) AS time, toFloat64(max(s.heat)) AS heat FROM snapshots AS s FINAL
    WHERE {_THREAD} AND horizon = 0 AND {_during("at")} GROUP BY time ORDER BY time"""
FLAGGED = f"""
    WITH latest AS (
        SELECT id, horizon, created_utc, probability FROM forecasts FINAL WHERE {_THREAD}
        ORDER BY horizon DESC LIMIT 1 BY id
    )
    SELECT toDateTime(created_utc) AS posted, leftUTF8(text, 200) AS comment,
        round(100 * probability, 1) AS "forecast, %",
        multiIf(flag IS NULL, 'unknown', flag, 'yes', 'no') AS controversial,
        round(predecessor_tone[{ANGER + 1}], 3) AS "anger before",
        round(successor_tone[{ANGER + 1}], 3) AS "anger after",
        round("anger after" - "anger before", 3) AS impact
    FROM latest
    JOIN (SELECT id, horizon, predecessor_tone, successor_tone FROM snapshots FINAL WHERE {_THREAD})
        AS tones USING (id, horizon)
    LEFT JOIN (SELECT id, text FROM texts FINAL WHERE {_THREAD} AND {COMMENT}) AS words USING id
    LEFT JOIN (
        SELECT id, controversial AS flag FROM labels FINAL
        WHERE (created_utc, id) IN (SELECT created_utc, id FROM latest)
    ) AS votes USING id
    WHERE flag OR probability >= toFloat64OrZero(${{flag_at:singlequote}})
    ORDER BY posted LIMIT 500"""

_DAYS = f"""accuracy FINAL WHERE {_SUBREDDIT} AND horizon = toUInt8OrZero(${{horizon:singlequote}})
    AND day BETWEEN {_FROM} - 86399 AND {_TO}"""
ACCURACY = f"""
    SELECT toDateTime(day) AS time, toString(model) AS name, auc FROM {_DAYS} AND isFinite(auc)
    ORDER BY time"""
CALIBRATION = f"""
    SELECT toDateTime(day) AS time, expected / labels AS forecast, controversial / labels AS flagged
    FROM {_DAYS} AND model = 'river' ORDER BY time"""
_STATES = f"""online_states WHERE {_SUBREDDIT}
    AND {_during("at")}"""
DRIFT = f"""
    SELECT toDateTime({_bucket("at")}) AS time,
        exp(JSONExtractFloat(argMax(state, at), 'level')) AS odds
    FROM {_STATES} GROUP BY time ORDER BY time"""
DRIFTS = f"""
    SELECT toDateTime(first) AS time, 'The rate of controversy shifted' AS text FROM (
        SELECT min(at) AS first, JSONExtractUInt(state, 'drifts') AS drifts FROM {_STATES}
        GROUP BY drifts ORDER BY first LIMIT 1000 OFFSET 1
    )"""
VERSIONS = """
    SELECT version, toDateTime(at) AS "from", if(r.promoted, 'yes', 'no') AS promoted, labels,
        round(incumbent_auc, 3) AS "ROC-AUC before", round(auc, 3) AS "ROC-AUC", note, starter
    FROM retrainings AS r FINAL ORDER BY number DESC LIMIT 100"""

LAG = f"""
    SELECT toDateTime({_bucket("at")}) AS time, toNullable(max(at - clock)) AS lag
    FROM progress WHERE live AND {_during("at")} GROUP BY time {_FILLED}"""
THROUGHPUT = f"""
    SELECT toDateTime({_bucket("at")}) AS time, toNullable(sum(comments) / $__interval_s) AS rate
    FROM progress FINAL WHERE {_during("at")} GROUP BY time {_FILLED}"""
DEAD_LETTER_COUNTS = f"""
    SELECT toDateTime({_bucket("stored_at")}) AS time, count() AS letters
    FROM dead_letters FINAL WHERE {_during("stored_at")} GROUP BY time ORDER BY time"""
DEAD_LETTERS = f"""
    SELECT toDateTime(stored_at) AS stored, source, reason FROM dead_letters FINAL
    WHERE {_during("stored_at")} ORDER BY stored DESC LIMIT 200"""
GAPS = f"""
    SELECT subreddit, toDateTime(start) AS "from", toDateTime(end) AS "to" FROM gaps FINAL
    WHERE end >= {_FROM} AND start <= {_TO} ORDER BY start DESC LIMIT 200"""
