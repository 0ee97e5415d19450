"""Reads how angry and how hostile comments were: by period, by community and by thread."""

from typing import NamedTuple

from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.tables import Rows
from hackles.storage.database import Database
from hackles.storage.sql import PEOPLE, SUBREDDIT, score
from hackles.threads.hostility import ATTACK

FEW_COMMENTS = 10
"""Below this, a mean says little."""
_ANGER, _ATTACK = f"emotions[{ANGER + 1}] / {UNIT}", f"{score('attack')} >= {ATTACK}"
_WITHIN = f"{SUBREDDIT} AND at >= {{start:Int64}} AND at < {{end:Int64}} AND {PEOPLE}"
_MEASURES = f"""count() AS comments, round(avg({_ANGER}), 4) AS anger,
    round(avg({_ATTACK}), 4) AS hostile, toBool(comments < {FEW_COMMENTS}) AS few"""
_PERIOD = "intDiv(at + {utc_offset:Int32}, {step:UInt32}) * {step:UInt32} - {utc_offset:Int32}"


class Span(NamedTuple):
    subreddit: str
    start: int
    end: int
    """The first second that is left out."""
    utc_offset: int
    """Periods start on the hour or at midnight in a zone this many seconds ahead of UTC."""
    step: int
    """The length of a period."""


class ToneQueries(Database):
    def periods(self, span: Span) -> Rows:
        """Only those that have comments. `squares` is the mean of anger squared."""
        return self._named_rows(
            f"""
            SELECT {_PERIOD} AS time, {_MEASURES}, avg(({_ANGER}) * ({_ANGER})) AS squares,
                arrayMap(total -> round(total / comments / {UNIT}, 4), sumForEach(emotions)) AS tone
            FROM journal FINAL WHERE {_WITHIN} GROUP BY time ORDER BY time""",
            **span._asdict(),
        )

    def hours(self, span: Span) -> Rows:
        return self._named_rows(
            f"SELECT {_PERIOD} AS time, {_MEASURES} FROM journal FINAL WHERE {_WITHIN} "
            "GROUP BY time ORDER BY time",
            **span._replace(step=3600)._asdict(),
        )

    def communities(self, span: Span) -> Rows:
        return self._named_rows(
            f"SELECT subreddit, {_MEASURES} FROM journal FINAL WHERE {_WITHIN} "
            "GROUP BY subreddit ORDER BY subreddit",
            **span._asdict(),
        )

    def threads(self, span: Span, by_attacks: bool) -> Rows:
        """Those that added most to the span's anger, or to its attacks, come first."""
        return self._named_rows(
            f"""
            SELECT thread_id, subreddit, {_MEASURES} FROM journal FINAL WHERE {_WITHIN}
            GROUP BY thread_id, subreddit
            ORDER BY {{by_attacks:Bool}} * countIf({_ATTACK}) DESC,
                sum({_ANGER} - usual_anger) DESC, thread_id""",
            **span._asdict(),
            by_attacks=by_attacks,
        )
