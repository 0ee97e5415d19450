"""The span of time that a request asks about."""

from typing import Annotated

from litestar.params import QueryParameter

HOUR = 3600
Hours = Annotated[int, QueryParameter(ge=1, le=24 * 366 * 30)]
_STEPS = [60 * minutes for minutes in (1, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440)]
_MOST_PERIODS, _WEEK = 60, 7 * 86_400


def period_length(span: int, shortest: int) -> int:
    """A round number of seconds, which cuts the span into as many periods as a chart can show."""
    fitting = (step for step in _STEPS if step >= shortest and span <= step * _MOST_PERIODS)
    return next(fitting, -(-span // (_WEEK * _MOST_PERIODS)) * _WEEK)
