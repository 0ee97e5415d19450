"""Screened posts, their cases and the team's verdicts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from hackles.schemas.tables import Rows
from hackles.screening.records import FINE, Case, Screening, Unscreened, Verdict, View
from hackles.storage.database import Database
from hackles.storage.sql import KEY, POST, SUBREDDIT

_NOW = "{now:UInt32}"
_CHOSEN = "thread_id IN {threads:Array(String)}"
_LIVE = f"{POST} AND expires > {_NOW}"
_JUDGED = "thread_id IN (SELECT thread_id FROM verdicts WHERE NOT practice)"
_SHOWN = f"(expires = 0 OR expires > {_NOW})"
"""A case is out of sight from the second that it expires, whenever it is erased."""
_HAS_CASE = f"thread_id IN (SELECT thread_id FROM cases WHERE {_SHOWN})"
_VIEWS: dict[View, str] = {
    "waiting": f"outcome != '{FINE}' AND NOT {_JUDGED}",
    "judged": _JUDGED,
    "passed": f"outcome = '{FINE}' AND NOT {_JUDGED}",
}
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
            WHERE {POST} AND {_OWN_POSTS} AND {_SHOWN} AND NOT erased
                -- A placeholder would give the label away, and so might the flair.
                AND state = 'present'
        ) AS words USING thread_id
        LEFT JOIN (
            SELECT thread_id, any(title) AS kept_title, any(flair) AS kept_flair FROM cases
            WHERE {SUBREDDIT} AND {_SHOWN} GROUP BY thread_id
        ) AS kept USING thread_id
        LEFT JOIN (SELECT thread_id, toNullable(f.removed) AS removed FROM fates AS f FINAL)
            AS outcome USING thread_id
        LEFT JOIN (
            SELECT thread_id, groupArray(toString(verdict)) AS verdicts FROM verdicts FINAL
            WHERE NOT practice GROUP BY thread_id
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
        WHERE {_CHOSEN} AND {_SHOWN} AND c.image != '' LIMIT 1 BY thread_id""",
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
                WHERE {_LIVE} AND image != '' AND NOT {_CHOSEN} AND thread_id NOT IN (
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
            found = self._query(f"SELECT thread_id FROM {source} AND {_CHOSEN}", threads=thread_ids)
            if gone := set(thread_ids) - {thread_id for (thread_id,) in found}:
                self._delete(table, _CHOSEN, threads=sorted(gone))

    def _delete(self, table: str, where: str, **parameters: Any) -> None:
        self._command(
            f"ALTER TABLE {table} DELETE WHERE {where} SETTINGS mutations_sync = 1", **parameters
        )

    def keep_for_practice(self, thread_id: str) -> None:
        self._command(
            "INSERT INTO cases SELECT * REPLACE (0 AS expires) FROM ("
            f"SELECT * FROM cases FINAL WHERE {_CHOSEN} AND expires > {_NOW})",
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
            f"WHERE {_CHOSEN} ORDER BY at_ms",
            threads=list(thread_ids),
        ):
            found[row[0]].append(Verdict(*row))
        return found

    def examples_version(self, subreddit: str) -> int:
        """Changes whenever `training_examples` would."""
        rows = self._query(
            "SELECT sum(cityHash64(thread_id, who, verdict, attempts)) FROM verdicts FINAL "
            "JOIN (SELECT thread_id, attempts FROM screenings FINAL "
            f"WHERE {_JUDGED}) AS s USING thread_id WHERE {SUBREDDIT} AND NOT practice",
            subreddit=subreddit,
        )
        return int(rows[0][0])

    def training_examples(self, subreddit: str, model: str) -> list[Any]:
        """The vector and the verdicts of each judged post that this model screened."""
        return self._query(
            f"""
            SELECT vector, given FROM screenings FINAL
            JOIN (
                SELECT thread_id, groupArray(toString(verdict)) AS given FROM verdicts FINAL
                WHERE NOT practice GROUP BY thread_id
            ) AS judged USING thread_id
            WHERE {SUBREDDIT} AND model = {{model:String}} AND notEmpty(vector)
            ORDER BY thread_id""",
            subreddit=subreddit,
            model=model,
        )

    def in_use(self) -> bool:
        return bool(self._query("SELECT 1 FROM cases LIMIT 1"))

    def counts(self, subreddit: str) -> dict[View, int]:
        counts = ", ".join(f"countIf({where})" for where in _VIEWS.values())
        (row,) = self._query(
            f"SELECT {counts} FROM screenings FINAL WHERE {SUBREDDIT} AND {_HAS_CASE}",
            subreddit=subreddit,
        )
        return dict(zip(_VIEWS, row, strict=True))

    def listed(self, view: View, subreddit: str, most: int) -> list[str]:
        """Post ids. Judged ones by their latest verdict; others by probability, failures last."""
        rows = self._query(
            f"""
            SELECT thread_id FROM screenings FINAL
            LEFT JOIN (
                SELECT thread_id, max(at_ms) AS latest FROM verdicts
                WHERE NOT practice GROUP BY thread_id
            ) AS judged USING thread_id
            WHERE {SUBREDDIT} AND {_HAS_CASE} AND {_VIEWS[view]}
            ORDER BY latest DESC, probability DESC NULLS LAST, at DESC, thread_id
            LIMIT {{most:UInt32}}""",
            subreddit=subreddit,
            most=most,
        )
        return [thread_id for (thread_id,) in rows]

    def unpractised(self, who: str, subreddit: str) -> list[str]:
        """Judged posts that have a picture and nothing from this person, in an order of theirs."""
        rows = self._query(
            f"""
            SELECT DISTINCT thread_id FROM cases
            WHERE {SUBREDDIT} AND {_SHOWN} AND blurred != '' AND {_JUDGED}
                AND thread_id NOT IN (SELECT thread_id FROM verdicts WHERE who = {{who:String}})
            ORDER BY cityHash64(thread_id, {{who:String}})""",
            who=who,
            subreddit=subreddit,
        )
        return [thread_id for (thread_id,) in rows]

    def practised(self, who: str, subreddit: str) -> list[Any]:
        """Each of this person's answers, with the team's verdicts on that post."""
        return self._query(
            f"""
            SELECT anyIf(verdict, practice), groupArrayIf(toString(verdict), NOT practice) AS team
            FROM verdicts FINAL WHERE {SUBREDDIT} AND practice = (who = {{who:String}})
            GROUP BY thread_id HAVING max(practice) AND notEmpty(team)""",
            who=who,
            subreddit=subreddit,
        )

    def cases(self, thread_ids: list[str]) -> Rows:
        """As the API sends them, in this order."""
        found = self._named_rows(
            f"""
            SELECT thread_id, subreddit, at, title, flair, has_image, outcome,
                round(toFloat64(s.probability), 4) AS probability, taught, problem,
                toBool(retry_at > 0) AS retrying, tags,
                arrayMap(weight -> round(toFloat64(weight), 4), c.weights) AS weights
            FROM (SELECT * EXCEPT vector FROM screenings FINAL WHERE {_CHOSEN}) AS s
            JOIN (
                SELECT thread_id, title, flair, tags, weights, toBool(blurred != '') AS has_image
                FROM cases FINAL WHERE {_CHOSEN} AND {_SHOWN}
                ORDER BY has_image DESC LIMIT 1 BY thread_id
            ) AS c USING thread_id""",
            threads=thread_ids,
        )
        return sorted(found, key=lambda case: thread_ids.index(case["thread_id"]))

    def picture(self, thread_id: str, blurred: bool) -> bytes:
        """A JPEG, or nothing."""
        column = "blurred" if blurred else "image"
        rows = self._query(
            f"SELECT hex({column}) FROM cases "
            f"WHERE {_CHOSEN} AND {_SHOWN} AND blurred != '' LIMIT 1",
            threads=[thread_id],
        )
        return bytes.fromhex(rows[0][0]) if rows else b""
