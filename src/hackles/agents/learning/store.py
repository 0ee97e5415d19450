"""Labels, training examples and the models learnt from them."""

from collections.abc import Collection, Sequence

import msgspec
import numpy as np
from clickhouse_connect.driver import Client
from msgspec.structs import astuple

from hackles.agents.learning.reports import REPORTS
from hackles.clock import Clock
from hackles.schemas.events import Label
from hackles.schemas.inputs import INPUTS, VERSION
from hackles.schemas.models import Examples, OnlineState, Retraining
from hackles.storage.database import Database
from hackles.storage.sql import SUBREDDITS

_KNOWN = "labels FINAL WHERE controversial IS NOT NULL"
_UNLEARNT = f"""
    SELECT * FROM (SELECT * FROM {_KNOWN} AND at >= {{start:UInt32}} AND at < {{end:UInt32}}) AS l
    LEFT JOIN (
        SELECT subreddit AS name, max(at) AS learnt FROM online_states
        WHERE starter = {{starter:String}} GROUP BY name
    ) AS cursors ON l.subreddit = name
    WHERE at >= learnt"""
_DAY = "intDiv(created_utc, 86400) * 86400"
_LABELS_AT_ONCE = 250_000
_POSTED = "created_utc BETWEEN {first:UInt32} AND {last:UInt32}"
_MEASURE = f"""
    INSERT INTO accuracy
    SELECT subreddit, {_DAY} AS day, horizon, model, count(), sum(flag),
        sum(chance), arrayAUC(groupArray(chance), groupArray(flag))
    FROM (SELECT * FROM forecasts FINAL WHERE {_POSTED}) AS made
    JOIN (
        SELECT id, toUInt8(assumeNotNull(controversial)) AS flag
        FROM {_KNOWN} AND {_POSTED} AND at <= {{end:UInt32}}
    ) AS known USING id
    ARRAY JOIN ['starter', 'lightgbm', 'river'] AS model,
        [starter_probability, periodic_probability, probability] AS chance
    GROUP BY subreddit, day, horizon, model"""
_decode_state = msgspec.json.Decoder(OnlineState).decode


class Learning(Database):
    """Models that were learnt on top of another starter stay stored, and are not used."""

    def __init__(self, client: Client, clock: Clock, starter: str) -> None:
        super().__init__(client, clock)
        self._starter = starter

    def unlabelled(
        self, subreddits: Collection[str], start: int, end: int, most: int
    ) -> list[Label]:
        """The oldest comments posted in this time that were seen live, and have no label.

        With no `subreddits`, from all.
        """
        posted = "created_utc BETWEEN {start:UInt32} AND {end:UInt32}"
        rows = self._query(
            f"""
            SELECT DISTINCT id, thread_id, subreddit, created_utc, 0, NULL FROM forecasts
            WHERE {posted} AND live AND horizon = 0 AND {SUBREDDITS}
                AND id NOT IN (SELECT id FROM labels WHERE {posted})
            ORDER BY created_utc, id LIMIT {{most:UInt32}}
            """,
            subreddits=list(subreddits),
            start=start,
            end=end,
            most=most,
        )
        return [Label(*row) for row in rows]

    def labels_by_period(self, seconds: int, start: int, end: int) -> list[tuple[int, int]]:
        """The end of each period in which labels became known, and their number."""
        return self._query(
            "SELECT (intDiv(at, {seconds:UInt32}) + 1) * {seconds:UInt32} AS period, count() "
            f"FROM {_KNOWN} AND at >= {{start:UInt32}} AND at < {{end:UInt32}} "
            "GROUP BY period ORDER BY period",
            seconds=seconds,
            start=start,
            end=end,
        )

    def unlearnt(self, start: int, end: int) -> Examples:
        """One horizon of each label known in this time that its online model has not learnt."""
        return self._examples(
            f"SELECT *, 0 AS thread_start FROM ({_UNLEARNT})",
            "1",
            "ORDER BY known_at, id, sipHash64(id, horizon) LIMIT 1 BY id",
            start=start,
            end=end,
            starter=self._starter,
        )

    def sample(self, end: int, most: int, one_in: int) -> Examples:
        """Of the newest labels: each horizon of the flagged, and a sample of the others'."""
        return self._examples(
            f"""
            SELECT *, min(created_utc) OVER (PARTITION BY thread_id) AS thread_start
            FROM (
                SELECT * FROM {_KNOWN} AND at < {{end:UInt32}}
                ORDER BY at DESC, id LIMIT {{most:UInt32}}
            )""",
            "if(controversial, 1, {one_in:UInt32})",
            "ORDER BY known_at, id, horizon",
            end=end,
            most=most,
            one_in=one_in,
        )

    def _examples(self, labels: str, weight: str, order: str, **parameters: object) -> Examples:
        table = self._query_arrow(
            f"""
            WITH chosen AS ({labels})
            SELECT inputs, toBool(assumeNotNull(controversial)), toFloat64({weight} AS weight),
                toString(subreddit), thread_id, toInt64(thread_start),
                toInt64(chosen.at) AS known_at
            FROM (
                SELECT id, horizon, at AS made_at, inputs FROM inputs FINAL
                WHERE (created_utc, id) IN (SELECT created_utc, id FROM chosen)
                    AND input_version = {VERSION}
            ) AS made JOIN chosen USING id
            WHERE made_at < known_at AND sipHash64(id, horizon) % weight = 0 {order}
            SETTINGS max_threads = 1, max_block_size = 8192
            """,
            **parameters,
        )
        inputs, *others = (column.combine_chunks() for column in table.columns)
        matrix = np.asarray(inputs.flatten()).reshape(-1, len(INPUTS))
        return Examples._make([matrix, *(c.to_numpy(zero_copy_only=False) for c in others)])

    def measure_accuracy(self, start: int, end: int) -> None:
        """For each day of posting that has had labels since `start` which its figures lack."""
        days = self._query(
            f"""
            SELECT day, sum(known) FROM (
                SELECT {_DAY} AS day, subreddit, count() AS known
                FROM {_KNOWN} AND at <= {{end:UInt32}}
                    AND day IN (SELECT {_DAY} FROM labels WHERE at >= {{start:UInt32}})
                GROUP BY day, subreddit
            ) WHERE (subreddit, day, known) NOT IN (SELECT subreddit, day, labels FROM accuracy)
            GROUP BY day ORDER BY day
            """,
            start=start,
            end=end,
        )
        waiting, first = 0, 0
        for day, labels in days:
            waiting, first = waiting + labels, first or day
            if waiting >= _LABELS_AT_ONCE or day == days[-1][0]:
                self._command(_MEASURE, first=first, last=day + 86_399, end=end)
                waiting, first = 0, 0

    def retrainings(self) -> list[Retraining]:
        """On any starter, oldest first."""
        names = ", ".join(Retraining.__struct_fields__)
        rows = self._query(f"SELECT {names} FROM retrainings FINAL ORDER BY number")
        return [Retraining(*row) for row in rows]

    def trees(self, version: int) -> str:
        return str(self._query(REPORTS["trees"], version=version)[0][0])

    def add_retraining(self, retraining: Retraining, trees: str = "") -> bool:
        """False if another process took its number first."""
        names, number = (*Retraining.__struct_fields__, "trees"), retraining.number
        row = *astuple(retraining), trees
        self._insert("retrainings", names, [row], insert_deduplication_token=str(number))
        sql = "SELECT at, version, note FROM retrainings FINAL WHERE number = {number:UInt32}"
        own = retraining.at, retraining.version, retraining.note
        return all(stored == own for stored in self._query(sql, number=number))

    def states(self, subreddits: Collection[str], start: int, end: int) -> list[OnlineState]:
        """Those that hold at any time from `start` to `end`, oldest first."""
        mine = "starter = {starter:String} AND subreddit IN {subreddits:Array(String)}"
        rows = self._query(
            f"""
            SELECT state FROM online_states
            WHERE {mine} AND (
                (at > {{start:UInt32}} AND at <= {{end:UInt32}}) OR (subreddit, at) IN (
                    SELECT subreddit, max(at) FROM online_states
                    WHERE {mine} AND at <= {{start:UInt32}} GROUP BY subreddit
                )
            ) ORDER BY at
            """,
            starter=self._starter,
            subreddits=list(subreddits),
            start=start,
            end=end,
        )
        return [_decode_state(state) for (state,) in rows]

    def add_states(self, states: Sequence[OnlineState]) -> None:
        """As one block. A state holds both the weights and the place in the labels."""
        rows = [(self._starter, s.subreddit, s.at, msgspec.json.encode(s)) for s in states]
        self._insert("online_states", ("starter", "subreddit", "at", "state"), rows)
