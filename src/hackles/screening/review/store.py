"""Reads screened posts for the people who judge them."""

from typing import Any

from hackles.schemas.tables import Rows
from hackles.screening.records import FINE, Verdict, View
from hackles.screening.store import CHOSEN, SHOWN, Screenings
from hackles.storage.sql import SUBREDDIT
from hackles.web.api import Page

_JUDGED = "thread_id IN (SELECT thread_id FROM verdicts WHERE NOT practice)"
_REMOVED = f"""
    SELECT thread_id FROM actions WHERE {CHOSEN} AND action IN ('removed', 'restored')
    GROUP BY thread_id HAVING argMax(action, at_ms) = 'removed'"""
_HAS_CASE = f"thread_id IN (SELECT thread_id FROM cases WHERE {SHOWN})"
_THEIRS = "lowerUTF8(who) = lowerUTF8({who:String})"
_VIEWS: dict[View, str] = {
    "waiting": f"outcome != '{FINE}' AND NOT {_JUDGED}",
    "judged": _JUDGED,
    "passed": f"outcome = '{FINE}' AND NOT {_JUDGED}",
}


class ReviewStore(Screenings):
    def withdraw(self, verdict: Verdict) -> None:
        """With the post's last verdict goes the reason to keep it for practice."""
        post = [verdict.thread_id]
        theirs = f"{CHOSEN} AND NOT practice AND {_THEIRS}"
        self._delete("verdicts", theirs, threads=post, who=verdict.who)
        if all(one.practice for one in self.verdicts(post)[verdict.thread_id]):
            self._delete("cases", f"{CHOSEN} AND expires = 0", threads=post)

    def spelling(self, who: str) -> str:
        """A name as it was first written, so that letter case does not make two moderators."""
        sql = f"SELECT who FROM verdicts WHERE {_THEIRS} ORDER BY at_ms LIMIT 1"
        return next((str(name) for (name,) in self._query(sql, who=who)), who)

    def in_use(self) -> bool:
        return bool(self._query("SELECT 1 FROM cases LIMIT 1"))

    def counts(self, subreddit: str) -> dict[View, int]:
        counts = ", ".join(f"countIf({where})" for where in _VIEWS.values())
        (row,) = self._query(
            f"SELECT {counts} FROM screenings FINAL WHERE {SUBREDDIT} AND {_HAS_CASE}",
            subreddit=subreddit,
        )
        return dict(zip(_VIEWS, row, strict=True))

    def listed(self, view: View, subreddit: str, page: Page) -> list[str]:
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
            LIMIT {{limit:UInt32}} OFFSET {{offset:UInt32}}""",
            subreddit=subreddit,
            **page._asdict(),
        )
        return [thread_id for (thread_id,) in rows]

    def unpractised(self, who: str, subreddit: str) -> list[str]:
        """Judged posts that have a picture and nothing from this person, in an order of theirs."""
        rows = self._query(
            f"""
            SELECT DISTINCT thread_id FROM cases
            WHERE {SUBREDDIT} AND {SHOWN} AND blurred != '' AND {_JUDGED}
                AND thread_id NOT IN (SELECT thread_id FROM verdicts WHERE {_THEIRS})
            ORDER BY cityHash64(thread_id, lowerUTF8({{who:String}}))""",
            who=who,
            subreddit=subreddit,
        )
        return [thread_id for (thread_id,) in rows]

    def practised(self, who: str, subreddit: str) -> list[Any]:
        """Each of this person's answers, with the team's verdicts on that post."""
        return self._query(
            f"""
            SELECT anyIf(verdict, practice), groupArrayIf(toString(verdict), NOT practice) AS team
            FROM verdicts FINAL WHERE {SUBREDDIT} AND practice = ({_THEIRS})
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
                toBool(thread_id IN ({_REMOVED})) AS removed,
                arrayMap(weight -> round(toFloat64(weight), 4), c.weights) AS weights
            FROM (SELECT * EXCEPT vector FROM screenings FINAL WHERE {CHOSEN}) AS s
            JOIN (
                SELECT thread_id, title, flair, tags, weights, toBool(blurred != '') AS has_image
                FROM cases FINAL WHERE {CHOSEN} AND {SHOWN}
                ORDER BY has_image DESC LIMIT 1 BY thread_id
            ) AS c USING thread_id""",
            threads=thread_ids,
        )
        return sorted(found, key=lambda case: thread_ids.index(case["thread_id"]))

    def picture(self, thread_id: str, blurred: bool) -> bytes:
        """A JPEG, or nothing."""
        column = "blurred" if blurred else "image"
        rows = self._query(
            f"SELECT hex({column}) FROM cases WHERE {CHOSEN} AND {SHOWN} AND blurred != '' LIMIT 1",
            threads=[thread_id],
        )
        return bytes.fromhex(rows[0][0]) if rows else b""
