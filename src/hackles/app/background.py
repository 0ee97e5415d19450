"""What a keeper runs aside, in one process and in a cluster: alerting, screening and erasing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hackles.agents.supervisor import Check
from hackles.app.alerts import Routing, alerting
from hackles.app.erasing import erasing
from hackles.app.screening import screening
from hackles.app.settings import Settings
from hackles.schemas.incidents import Scope


@contextmanager
def background_jobs(
    settings: Settings,
    routing: Routing,
    console: str,
    scope: Scope,
    leads: Callable[[], bool] = lambda: True,
) -> Iterator[Check]:
    with (
        screening(settings, scope, leads) as screened,
        erasing(settings, leads) as erased,
        alerting(settings, routing, console, scope, leads) as alerted,
    ):

        def check() -> None:
            for one in (screened, erased, alerted):
                one()

        yield check
