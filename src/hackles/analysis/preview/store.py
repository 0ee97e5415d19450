"""Reads the threads that may alert, and the comments to show."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from hackles.schemas.policy import Post
from hackles.schemas.records import Entry
from hackles.schemas.tables import Reader, rows
from hackles.storage.database import parts
from hackles.storage.sql import COMMENT, POST, TEXT

_ENTRY = ", ".join(Entry.__struct_encode_fields__)
_CHOSEN = "thread_id IN {threads:Array(String)}"
_THREADS_AT_ONCE = 500
REPORTS = {
    "preview-hours": f"""
        SELECT subreddit, max(journal.at) AS at FROM journal WHERE {COMMENT}
        GROUP BY subreddit, intDiv(journal.at, 3600) ORDER BY lower(subreddit), at""",
    "preview-threads": f"""
        SELECT thread_id, subreddit, title, flair, stickied, bot, moderator
        FROM (
            SELECT thread_id, subreddit FROM thread_summaries FINAL
            WHERE peak_heat >= {{heat:Float64}} OR fight >= {{fight:Float64}}
        ) AS warm
        LEFT JOIN (SELECT thread_id, bot, moderator FROM journal FINAL WHERE {POST}) AS marks
            USING thread_id
        LEFT JOIN (
            SELECT thread_id, text AS title, flair, stickied FROM texts FINAL WHERE {POST}
        ) AS words USING thread_id""",
    "preview-entries": f"""
        SELECT {_ENTRY}, forecast FROM (SELECT * FROM journal FINAL WHERE {_CHOSEN}) AS entry
        LEFT JOIN (
            SELECT id, toNullable(starter_probability) AS forecast FROM forecasts FINAL
            WHERE {_CHOSEN} AND horizon = 0
        ) AS arrivals USING id
        ORDER BY thread_id, at, created_utc, kind, id""",
    "preview-comments": f"""
        SELECT id, parent_id, created_utc, author, poster, body
        FROM (SELECT * FROM journal FINAL WHERE {_CHOSEN} AND {COMMENT}) AS entry
        LEFT JOIN (SELECT id, {TEXT} AS body FROM texts FINAL WHERE {_CHOSEN} AND {COMMENT})
            AS words USING id
        WHERE id IN {{ids:Array(String)}} OR id IN (
            SELECT parent_id FROM journal WHERE {_CHOSEN} AND id IN {{ids:Array(String)}}
        )""",
}


class Said(NamedTuple):
    id: str
    parent_id: str
    created_utc: int
    author: int
    poster: bool
    body: str | None


def days(read: Reader) -> dict[str, float]:
    """By subreddit: from its first comment to its last, and at least one."""
    found = {}
    for name, hours in groupby(rows(read("preview-hours")), itemgetter("subreddit")):
        times = [hour["at"] for hour in hours]
        found[name] = max(1, (times[-1] - times[0]) / 86_400)
    return found


def warm_posts(read: Reader, heat: float, fight: float) -> dict[tuple[str, str], Post]:
    """By thread and subreddit, for the threads that reach this heat or probability of a fight."""
    found = rows(read("preview-threads", heat=heat, fight=fight))
    return {(row.pop("thread_id"), row.pop("subreddit")): Post(**row) for row in found}


def journals(read: Reader, thread_ids: list[str]) -> Iterator[list[tuple[Entry, float | None]]]:
    """Each thread's entries in order, each with the starter's forecast on its arrival.

    An edited comment counts as if it had been written so.
    """
    for start in range(0, len(thread_ids), _THREADS_AT_ONCE):
        blocks = read("preview-entries", threads=thread_ids[start : start + _THREADS_AT_ONCE])
        found = (row for block in blocks for row in zip(*block.columns, strict=True))
        entries = ((replace(Entry(*fields), revision=0), forecast) for *fields, forecast in found)
        yield from (list(own) for _, own in groupby(entries, lambda pair: pair[0].thread_id))


def comments(read: Reader, wanted: Collection[tuple[str, str]]) -> dict[str, Said]:
    """By id: those with these thread ids and ids, and their parents."""
    found = {}
    for part in parts(wanted):
        threads, ids = (list(set(column)) for column in zip(*part, strict=True))
        for row in rows(read("preview-comments", threads=threads, ids=ids)):
            found[row["id"]] = Said(**row)
    return found
