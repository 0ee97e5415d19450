"""Screened posts, their cases and the team's verdicts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from hackles.screening.records import FAILED, Case, Screening, Unscreened, Verdict
from hackles.storage.database import Database
from hackles.storage.sql import KEY, POST, SUBREDDIT

_NOW = "{now:UInt32}"
CHOSEN = "thread_id IN {threads:Array(String)}"
_LIVE = f"{POST} AND expires > {_NOW}"
SHOWN = f"(expires = 0 OR expires > {_NOW})"
"""A case is out of sight from the second that it expires, whenever it is erased."""
_TEACHING = f"""(
    SELECT thread_id, subreddit, who, verdict FROM verdicts FINAL
    LEFT JOIN (SELECT thread_id, at, outcome FROM screenings FINAL) AS screened USING thread_id
    WHERE NOT practice AND outcome != '{FAILED}' AND at_ms >= 1000 * at
) AS teaching"""
"""The verdicts that were given with the image, and so not before a later download brought it."""
_OWN_POSTS = f"thread_id IN (SELECT thread_id FROM journal WHERE {POST} AND {SUBREDDIT})"

REPORTS = {
    "screenings": """
        SELECT thread_id AS id, subreddit, at, outcome,
            round(toFloat64(s.probability), 4) AS probability, nullIf(s.problem, '') AS problem,
            attempts, model, taught
        FROM screenings AS s FINAL ORDER BY at, thread_id""",
    "verdicts": """
        SELECT thread_id AS id, subreddit, intDiv(at_ms, 1000) AS at, who, verdict,
            if(practice, 'practice', 'review') AS mode
        FROM verdicts FINAL ORDER BY at_ms, who""",
    "dataset-posts": f"""
        SELECT thread_id AS id, if(title = '', kept_title, title) AS title,
            if(words.title = '', kept_flair, flair) AS flair, address, removed, verdicts,
            encoders, vector
        FROM (
            SELECT thread_id FROM journal WHERE {POST} AND {SUBREDDIT}
            UNION DISTINCT SELECT thread_id FROM screenings WHERE {SUBREDDIT}
        ) AS post
        LEFT JOIN (
            SELECT thread_id, text AS title, flair, image AS address FROM texts FINAL
            WHERE {POST} AND {_OWN_POSTS} AND {SHOWN} AND NOT erased
                -- A placeholder would give the label away, and so might the flair.
                AND state = 'present'
        ) AS words USING thread_id
        LEFT JOIN (
            SELECT thread_id, any(title) AS kept_title, any(flair) AS kept_flair FROM cases
            WHERE {SUBREDDIT} AND {SHOWN} GROUP BY thread_id
        ) AS kept USING thread_id
        LEFT JOIN (SELECT thread_id, toNullable(f.removed) AS removed FROM fates AS f FINAL)
            AS outcome USING thread_id
        LEFT JOIN (
            SELECT thread_id, groupArray(toString(verdict)) AS verdicts FROM {_TEACHING}
            GROUP BY thread_id
        ) AS judged USING thread_id
        LEFT JOIN (
            SELECT thread_id, toString(s.encoders) AS encoders,
                base64Encode(arrayStringConcat(arrayMap(
                    number -> toString(reinterpretAsFixedString(number)), s.vector
                ))) AS vector
            FROM screenings AS s FINAL WHERE {SUBREDDIT}
        ) AS screened USING thread_id
        ORDER BY id SETTINGS join_algorithm = 'hash'""",
    "dataset-images": f"""
        SELECT thread_id AS id, base64Encode(c.image) AS image FROM cases AS c
        WHERE {CHOSEN} AND {SHOWN} AND c.image != '' LIMIT 1 BY thread_id""",
}


class Screenings(Database):
    def unscreened(
        self, subreddits: Collection[str], but: bool, busy: Collection[str], most: int
    ) -> list[Unscreened]:
        """The newest live image posts of these subreddits or, with `but`, of all others."""
        rows = self._query(
            f"""
            WITH due AS (
                SELECT thread_id, text, flair, image, expires FROM texts FINAL
                WHERE {_LIVE} AND image != '' AND NOT {CHOSEN} AND thread_id NOT IN (
                    SELECT thread_id FROM screenings FINAL
                    WHERE retry_at = 0 OR retry_at > {_NOW}
                )
            )
            SELECT thread_id, subreddit, text, flair, image, expires, attempts FROM due
            JOIN (
                SELECT DISTINCT thread_id, subreddit FROM journal
                WHERE {POST} AND thread_id IN (SELECT thread_id FROM due)
                    AND has({{names:Array(String)}}, {KEY}) != {{but:Bool}}
            ) AS post USING thread_id
            LEFT JOIN (SELECT thread_id, attempts FROM screenings FINAL WHERE retry_at > 0)
                AS tried USING thread_id
            ORDER BY attempts, expires DESC LIMIT {{most:UInt32}}""",
            names=list(subreddits),
            but=but,
            threads=list(busy),
            most=most,
        )
        return [Unscreened(*row) for row in rows]

    def add(self, cases: Sequence[Case], screenings: Sequence[Screening]) -> None:
        """Cases go first: a post that has no screening yet is screened again after a kill."""
        self._add("cases", cases)
        self._add("screenings", screenings)
        self._retract([case.thread_id for case in cases])

    def _retract(self, thread_ids: list[str]) -> None:
        """Takes back what was written about posts that were erased in the meantime."""
        sources = {"cases": f"texts FINAL WHERE {_LIVE}", "screenings": f"journal WHERE {POST}"}
        for table, source in sources.items():
            found = self._query(f"SELECT thread_id FROM {source} AND {CHOSEN}", threads=thread_ids)
            if gone := set(thread_ids) - {thread_id for (thread_id,) in found}:
                self._delete(table, CHOSEN, threads=sorted(gone))

    def _delete(self, table: str, where: str, **parameters: Any) -> None:
        self._command(
            f"ALTER TABLE {table} DELETE WHERE {where} SETTINGS mutations_sync = 1", **parameters
        )

    def keep_for_practice(self, thread_id: str) -> None:
        self._command(
            "INSERT INTO cases SELECT * REPLACE (0 AS expires) FROM ("
            f"SELECT * FROM cases FINAL WHERE {CHOSEN} AND expires > {_NOW})",
            threads=[thread_id],
        )

    def keeping(self) -> list[str]:
        """The subreddits that have cases kept for practice."""
        rows = self._query("SELECT DISTINCT subreddit FROM cases WHERE expires = 0")
        return [name for (name,) in rows]

    def drop_kept(self, subreddit: str) -> None:
        self._delete("cases", f"expires = 0 AND {SUBREDDIT}", subreddit=subreddit)

    def add_verdict(self, verdict: Verdict) -> None:
        self._add("verdicts", [verdict])

    def verdicts(self, thread_ids: Collection[str]) -> dict[str, list[Verdict]]:
        """By post, oldest first: each person's latest in review, and their answer in practice."""
        found = defaultdict(list)
        for row in self._query(
            f"SELECT {', '.join(Verdict.__struct_fields__)} FROM verdicts FINAL "
            f"WHERE {CHOSEN} ORDER BY at_ms",
            threads=list(thread_ids),
        ):
            found[row[0]].append(Verdict(*row))
        return found

    def examples_version(self, subreddit: str) -> int:
        """Changes whenever `training_examples` would."""
        rows = self._query(
            f"SELECT sum(cityHash64(thread_id, who, verdict)) FROM {_TEACHING} WHERE {SUBREDDIT}",
            subreddit=subreddit,
        )
        return int(rows[0][0])

    def training_examples(self, subreddit: str, model: str) -> list[Any]:
        """The vector and the verdicts of each judged post that this model screened."""
        return self._query(
            f"""
            SELECT vector, given FROM screenings FINAL
            JOIN (
                SELECT thread_id, groupArray(toString(verdict)) AS given FROM {_TEACHING}
                GROUP BY thread_id
            ) AS judged USING thread_id
            WHERE {SUBREDDIT} AND model = {{model:String}} AND notEmpty(vector)
            ORDER BY thread_id""",
            subreddit=subreddit,
            model=model,
        )
