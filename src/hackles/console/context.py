"""What the console's API works with."""

from collections.abc import Callable
from functools import partial

from hackles.agents.alerting.feed_health import FeedHealth
from hackles.agents.alerting.poll_health import PollHealth
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.learning.reports import REPORTS
from hackles.agents.states import JobStates
from hackles.analysis.explain import Explainer
from hackles.console.queries.health import HealthQueries
from hackles.console.queries.threads import ThreadQueries
from hackles.console.queries.tone import ToneQueries
from hackles.models.forecast.boosted import load_starter
from hackles.schemas.communities import Describe
from hackles.schemas.policy import Policies
from hackles.schemas.tables import Rows
from hackles.storage.exports import read_report
from hackles.storage.journal import Store


class ConsoleContext:
    """For one request at a time. An outage of the store fails it, and is not waited out."""

    def __init__(
        self,
        store: Store,
        policies: Policies,
        describe: Describe,
        route_names: Callable[[str], list[str]],
        screening_in_use: Callable[[], bool],
    ) -> None:
        """`route_names` gives a community's routes, whether it is in shadow mode or not."""
        self.clock, self.policies, self.describe = store.clock, policies, describe
        self.route_names, self.screening_in_use = route_names, screening_in_use
        connection = store.client, store.clock, False
        self.threads, self.tone = ThreadQueries(*connection), ToneQueries(*connection)
        self.health, self.feed = HealthQueries(*connection), FeedHealth(*connection)
        self.incidents, self.jobs = Incidents(*connection), JobStates(*connection)
        self.polls = PollHealth(*connection)
        self.thresholds = AlertThresholds(policies, self.incidents)
        self.report = partial(read_report, REPORTS, store.client)
        self.explainer = Explainer(self.report, load_starter(), describe)

    def with_display(self, rows: Rows) -> Rows:
        """Adds the name of each row's community as its platform writes it."""
        for row in rows:
            row["display"] = row["subreddit"] and self.describe(row["subreddit"]).display
        return rows
