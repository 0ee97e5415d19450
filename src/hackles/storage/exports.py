"""The read-only queries behind the commands that show results."""

from collections.abc import Generator, Iterable, Mapping
from typing import Any

from clickhouse_connect.driver import Client

from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.slices import Slice
from hackles.schemas.tables import Block
from hackles.storage.database import with_now
from hackles.storage.sql import COMMENT, KEY, POST, TEXT, score


def _number(expression: str, name: str) -> str:
    return f"if(isNaN({expression}), NULL, round(toFloat64({expression}), 4)) AS {name}"


def _score_column(name: str) -> str:
    return f"{score(name)} AS {name}"


def _means(array: str, prefix: str = "") -> str:
    return ", ".join(_number(f"{array}[{i}]", prefix + e) for i, e in enumerate(EMOTIONS, 1))


_TITLES = f"""LEFT JOIN (
    SELECT thread_id, {TEXT} AS title FROM texts FINAL WHERE {POST}
) AS titles USING (thread_id)"""
_COUNTS = """predecessors predecessor_authors seconds_since_first
    successors successor_authors seconds_to_last replies descendants"""
_MEASURES = "predecessor_gap successor_gap depth reply_delay heat"
_SETS = "predecessor successor parent ancestor reply descendant"

EXPORTS = {
    "threads": f"""
        SELECT thread_id, subreddit, title, comments, participants,
            nullIf(last_comment_utc, 0) AS last_comment_utc,
            round(heat, 3) AS heat, round(peak_heat, 3) AS peak_heat, {_means("tone")},
            round(fight, 3) AS fight, attacks
        FROM thread_summaries FINAL {_TITLES} WHERE comments > 0 ORDER BY thread_id""",
    "features": f"""
        SELECT id, thread_id, horizon, at,
            {", ".join(f"toUInt32(s.{name}) AS {name}" for name in _COUNTS.split())},
            {", ".join(_number(f"s.{name}", name) for name in _MEASURES.split())},
            {", ".join(_means(f"{name}_tone", f"{name}_") for name in _SETS.split())}
        FROM snapshots AS s FINAL ORDER BY thread_id, id, horizon""",
    "alerts": f"""
        SELECT thread_id, subreddit, at, reasons, round(heat, 3) AS heat, title, comment_id, link,
            kind, incident_id, if(kind = 'fight', round(a.probability, 3), NULL) AS probability,
            comment_ids, shared
        FROM standing_alerts AS a {_TITLES} ORDER BY at, thread_id, incident_id""",
    "actions": """
        SELECT thread_id, subreddit, intDiv(at_ms, 1000) AS at, who, action,
            nullIf(a.until, 0) AS until, nullIf(a.comment_id, '') AS comment_id,
            nullIf(a.incident_id, '') AS incident_id
        FROM actions AS a FINAL ORDER BY at_ms""",
    "dead-letters": "SELECT source, reason FROM dead_letters FINAL ORDER BY length(source), source",
    "gaps": "SELECT subreddit, start, end FROM gaps FINAL ORDER BY start, subreddit",
}
STATUS = {
    "communities": "SELECT DISTINCT subreddit FROM thread_summaries FINAL",
    "totals": """
        SELECT (SELECT count() FROM dead_letters FINAL) AS dead_letters,
            countIf(NOT live AND NOT finished) AS unfinished_replays,
            nullIf(maxIf(clock, live), 0) AS last_poll
        FROM checkpoints FINAL""",
    "subreddits": """
        SELECT subreddit, count() AS threads, sum(t.comments) AS comments,
            sum(raised) AS alerts,
            max(last_comment_utc) AS last_comment_utc
        FROM thread_summaries AS t FINAL LEFT JOIN (
            SELECT thread_id, count() AS raised FROM standing_alerts GROUP BY thread_id
        ) AS counted USING thread_id WHERE t.comments > 0
        GROUP BY subreddit ORDER BY comments DESC, subreddit""",
    "models": f"""
        SELECT emotion_model AS name, count() AS comments FROM journal FINAL
        WHERE {COMMENT} GROUP BY name ORDER BY name""",
}
_TIMES = ("created_utc", "at", "last_comment_utc", "start")
_SMALL_MEMORY = {
    "join_algorithm": "full_sorting_merge",
    "max_bytes_before_external_sort": 2**27,
    "max_bytes_ratio_before_external_sort": 0,
    "max_block_size": 8192,
}


def item_exports(other_scores: Iterable[str]) -> dict[str, str]:
    """`comments` and `posts`, which end with a column for each score that is not an emotion."""
    emotions, others = list(map(_score_column, EMOTIONS)), list(map(_score_column, other_scores))

    def items(kind: str, columns: str, *flags: str) -> str:
        marks = [f"toUInt8(item.{name}) AS {name}" for name in flags]
        scores = ", ".join([*emotions, "emotion_model", *marks, *others])
        return f"""
            SELECT {columns}, {scores} FROM (SELECT * FROM journal FINAL WHERE {kind}) AS item
            LEFT JOIN (SELECT * FROM texts FINAL WHERE {kind}) AS words USING (thread_id, id)
            ORDER BY created_utc, id"""

    return {
        "comments": items(
            COMMENT,
            "id, thread_id, subreddit, created_utc, nullIf(parent_id, '') AS parent_id, "
            f"{TEXT} AS body",
            "bot",
            "moderator",
        ),
        "posts": items(POST, f"id, subreddit, created_utc, {TEXT} AS title, selftext"),
    }


def read_report(
    reports: Mapping[str, str], client: Client, name: str, /, **parameters: Any
) -> Generator[Block, None, None]:
    """Runs the query that `reports` holds under this name. The parameter `part` narrows any."""
    part = parameters.pop("part", None)
    sql = reports[name]
    parameters = with_now(sql, parameters, SYSTEM_CLOCK)
    names, types, *_ = map(list, client.query(f"DESCRIBE ({sql})", parameters).result_columns)
    yield Block(names, types, [[] for _ in names])
    if part:
        part = Slice(*part)
        sql = f"SELECT * FROM ({sql}) WHERE {_within(part, names)}"
        parameters |= {
            "part": list(part.subreddits),
            "part_since": part.since,
            "part_until": part.until,
        }
    with client.query_column_block_stream(sql, parameters, settings=_SMALL_MEMORY) as blocks:
        for columns in blocks:
            yield Block(names, types, [list(column) for column in columns])


def _within(part: Slice, columns: list[str]) -> str:
    """A report with no column for the time, or for the subreddit, is not narrowed by it."""
    conditions, wanted = ["true"], f"{KEY} IN {{part:Array(String)}}"
    if part.subreddits and "subreddit" in columns:
        conditions.append(f"({wanted} OR subreddit = '')")  # a gap may be in all of them
    elif part.subreddits and "thread_id" in columns:
        conditions.append(f"thread_id IN (SELECT thread_id FROM thread_summaries WHERE {wanted})")
    if part.is_timed and (time := next((name for name in _TIMES if name in columns), None)):
        last = "end" if time == "start" else time
        conditions.append(f"{last} >= {{part_since:UInt32}} AND {time} < {{part_until:UInt32}}")
    return " AND ".join(conditions)
