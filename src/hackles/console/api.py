"""The JSON API: one method for each address. docs/developers/console-api.md describes them."""

from collections import Counter
from functools import partial
from typing import Any

from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.learning.reports import REPORTS
from hackles.analysis.explain import Explainer
from hackles.console.parameters import RefusedError, RequestParameters, stamp_after
from hackles.console.queries import Views
from hackles.models.forecast.boosted import Starter
from hackles.schemas.communities import Describe
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.incidents import Action, Incident, handling
from hackles.schemas.policy import Policies
from hackles.schemas.tables import Rows, rows
from hackles.screening.review import Review
from hackles.screening.store import Screenings
from hackles.storage.exports import read_report
from hackles.storage.journal import Store

HOUR, WEEK = 3600, 7 * 86_400
MOST_THREADS, MOST_ALERTS = 50, 200
PERIODS = 48
_INCIDENT_FIELDS = """incident_id kind at heat reasons comment_id link probability comment_ids
    attack_ids last_at shared handling"""


class Api:
    """For one request at a time. An outage of the store fails it, and is not waited out."""

    def __init__(
        self, store: Store, policies: Policies, starter: Starter, describe: Describe
    ) -> None:
        self._describe = describe
        self._views = Views(store.client, store.clock, retry_on_outage=False)
        self._incidents = Incidents(store.client, store.clock, retry_on_outage=False)
        self.review = Review(
            Screenings(store.client, store.clock, retry_on_outage=False), policies, describe
        )
        self._thresholds = AlertThresholds(policies, self._incidents)
        self._read = partial(read_report, REPORTS, store.client)
        self._explainer = Explainer(self._read, starter, describe)

    def overview(self, params: RequestParameters) -> dict[str, Any]:
        found = self._views.overview()
        self._thresholds.refresh(now=True)
        policy = self._thresholds.policies.of
        found["subreddits"] = [
            {
                "name": name,
                "threshold": self._thresholds.of(name, "angry"),
                "shadow": policy(name).shadow,
            }
            | self._describe(name).fields()
            for name in found["subreddits"]
        ]
        found["screening"] = self.review.in_use()
        lag = max(0, self._views.clock.now() - found["last_poll"]) if found["last_poll"] else None
        return found | {"lag_seconds": lag, "user": params.user, "emotions": EMOTIONS}

    def threads(self, params: RequestParameters) -> Rows:
        since = max(0, self._views.event_time() - HOUR * params.hours)
        return self._handled(self._views.hottest(params.subreddit, since, MOST_THREADS))

    def queue(self, params: RequestParameters) -> Rows:
        alerted = self._views.alerted(params.subreddit, MOST_ALERTS)
        found = self._handled(self._views.threads(alerted))
        return sorted(found, key=lambda thread: -max(one["at"] for one in thread["incidents"]))

    def thread(self, params: RequestParameters) -> dict[str, Any]:
        found = self._handled(self._views.threads([params.thread_id]))
        if not found:
            raise RefusedError(404, "The store has no such thread.")
        return found[0]

    def comments(self, params: RequestParameters) -> Rows:
        found = self._views.comments(params.thread_id)
        for row in found:
            row["link"] = self._describe(row.pop("subreddit")).link(params.thread_id, row["id"])
        return found

    def comment(self, params: RequestParameters) -> dict[str, Any]:
        forecasts = self._views.horizons(params.thread_id, params.comment_id)
        if not forecasts:
            raise RefusedError(404, "The store has no forecast for this comment.")
        wanted = {"ids": [params.comment_id], "horizons": [forecasts[-1]["horizon"]]}
        (latest,) = rows(self._read("comment-forecasts", **wanted))
        reasons = self._explainer.reasons(latest)
        return {"forecasts": forecasts, "reasons": reasons, "model": latest["model"]}

    def act(self, params: RequestParameters) -> dict[str, Any]:
        thread, who = self.thread(params), params.name
        if not params.action or not who or who == thread["platform"]:
            raise RefusedError(422, "Send an `action`, and your name as `who`.")
        about = [one for one in thread["incidents"] if one["incident_id"] == params.incident_id]
        if params.incident_id and not about:
            raise RefusedError(404, "This thread has no such incident.")
        holder = (about[0] if about else thread)["handling"].claimed_by
        if params.action == "claim" and holder not in ("", who):
            raise RefusedError(409, f"{holder} has just claimed this thread.")
        raised = (1000 * one["at"] for one in thread["incidents"])
        at_ms = stamp_after([*raised, *(one.at_ms for one in thread["actions"])])
        until = self._views.clock.now() + 60 * params.minutes if params.action == "snooze" else 0
        action = Action(params.thread_id, thread["subreddit"], at_ms, who, params.action, until)
        action.incident_id = params.incident_id
        self._incidents.add_actions([action])
        return self.thread(params)

    def tone(self, params: RequestParameters) -> dict[str, Any]:
        end, span = self._views.event_time(), HOUR * params.hours
        step = max(600, span // PERIODS)
        start = max(0, end - span) // step * step
        every = self._views.tone(params.subreddit, min(start, end - WEEK), end, step)
        total = sum(period["comments"] for period in every)
        usual = [
            sum(period["tone"][n] * period["comments"] for period in every) / total
            for n in range(len(EMOTIONS) if total else 0)
        ]
        return {
            "start": start,
            "end": end,
            "step": step,
            "usual": usual,
            "periods": [period for period in every if period["time"] >= start],
            "gaps": self._gaps(params.subreddit, start),
        }

    def health(self, params: RequestParameters) -> dict[str, Any]:
        end, span = self._views.clock.now(), HOUR * params.hours
        step = max(60, span // PERIODS)
        return {
            "start": max(0, end - span),
            "end": end,
            "step": step,
            "lags": self._views.lags(end - span, step),
            "gaps": self._gaps(params.subreddit, 0),
            "dead_letters": self._views.dead_letters(),
            "messages": self._views.messages(params.subreddit),
        }

    def record(self, params: RequestParameters) -> dict[str, Any]:
        alerted = self._views.alerted(params.subreddit, MOST_ALERTS)
        actions = self._incidents.actions(alerted)
        incidents = [one for found in self._incidents.of_threads(alerted).values() for one in found]
        verdicts = Counter(one.handling.verdict for one in incidents)
        acted = ("locked", "removed", "removed_comment")
        return {
            "alerts": len(incidents),
            "fights": sum(one.kind == "fight" for one in incidents),
            "useful": verdicts["useful"],
            "false_alarms": verdicts["false_alarm"],
            "moderated": sum(any(one.action in acted for one in a) for a in actions.values()),
            "following": self._views.sequels(alerted),
        }

    def _gaps(self, subreddit: str, start: int) -> Rows:
        found = self._views.gaps(subreddit, start)
        return [gap | {"display": self._describe(gap["subreddit"]).display} for gap in found]

    def _handled(self, threads: Rows) -> Rows:
        """A thread's own `alert` and `handling` are those of its most urgent incident."""
        ids, now = [thread["thread_id"] for thread in threads], self._views.clock.now()
        actions, incidents = self._incidents.actions(ids), self._incidents.of_threads(ids)
        self._thresholds.refresh()
        for id_, thread in zip(ids, threads, strict=True):
            shown = [_shown(one, now) for one in incidents[id_]]
            shown.sort(key=lambda one: (one["silenced"], one["kind"] != "fight", -one["at"]))
            state = shown[0]["handling"] if shown else handling(actions[id_])
            thread |= {"incidents": shown, "alert": shown[0] if shown else None}
            thread |= {"actions": actions[id_], "handling": state, "silenced": state.silenced(now)}
            community = self._describe(thread["subreddit"])
            thread |= community.fields() | {"link": community.link(id_)}
            thread["threshold"] = self._thresholds.of(thread["subreddit"], "angry")
        return threads


def _shown(incident: Incident, now: int) -> dict[str, Any]:
    fields = {name: getattr(incident, name) for name in _INCIDENT_FIELDS.split()}
    return fields | {"silenced": incident.handling.silenced(now)}
