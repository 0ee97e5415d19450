"""The JSON API: one method for each address. docs/console.md describes them."""

import time
from collections import Counter
from functools import partial
from typing import Any

from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import Thresholds
from hackles.analysis.explain import Explainer
from hackles.console.parameters import Asked, RefusedError, stamp_after
from hackles.console.queries import Rows, Views
from hackles.models.forecast.boosted import Starter
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.incidents import REDDIT, Action, handling
from hackles.schemas.policy import Policies
from hackles.schemas.tables import rows
from hackles.screening.review import Review
from hackles.screening.store import Screenings
from hackles.storage.exports import read_report
from hackles.storage.journal import Store

HOUR, WEEK = 3600, 7 * 86_400
MOST_THREADS, MOST_ALERTS = 50, 200
PERIODS = 48


class Api:
    """For one request at a time. An outage of the store fails it, and is not waited out."""

    def __init__(self, store: Store, policies: Policies, starter: Starter) -> None:
        self._views = Views(store.client, patient=False)
        self._incidents = Incidents(store.client, patient=False)
        self.review = Review(Screenings(store.client, patient=False), policies)
        self._thresholds = Thresholds(policies, self._incidents)
        self._read = partial(read_report, store.client)
        self._explainer = Explainer(self._read, starter)

    def overview(self, asked: Asked) -> dict[str, Any]:
        found = self._views.overview()
        self._thresholds.refresh(now=True)
        policy = self._thresholds.policies.of
        found["subreddits"] = [
            {"name": name, "threshold": self._thresholds.of(name), "shadow": policy(name).shadow}
            for name in found["subreddits"]
        ]
        found["screening"] = self.review.in_use()
        lag = max(0, int(time.time()) - found["last_poll"]) if found["last_poll"] else None
        return found | {"lag_seconds": lag, "user": asked.user, "emotions": EMOTIONS}

    def threads(self, asked: Asked) -> Rows:
        since = max(0, self._views.clock() - HOUR * asked.hours)
        return self._handled(self._views.hottest(asked.subreddit, since, MOST_THREADS))

    def queue(self, asked: Asked) -> Rows:
        alerted = self._views.alerted(asked.subreddit, MOST_ALERTS)
        found = self._handled(self._views.threads(alerted))
        return sorted(found, key=lambda thread: -thread["alert"]["at"])

    def thread(self, asked: Asked) -> dict[str, Any]:
        found = self._handled(self._views.threads([asked.thread_id]))
        if not found:
            raise RefusedError(404, "The store has no such thread.")
        return found[0]

    def comments(self, asked: Asked) -> Rows:
        return self._views.comments(asked.thread_id)

    def comment(self, asked: Asked) -> dict[str, Any]:
        forecasts = self._views.horizons(asked.thread_id, asked.comment_id)
        if not forecasts:
            raise RefusedError(404, "The store has no forecast for this comment.")
        wanted = {"ids": [asked.comment_id], "horizons": [forecasts[-1]["horizon"]]}
        (latest,) = rows(self._read("comment-forecasts", **wanted))
        reasons = self._explainer.reasons(latest)
        return {"forecasts": forecasts, "reasons": reasons, "model": latest["model"]}

    def act(self, asked: Asked) -> dict[str, Any]:
        thread, who = self.thread(asked), asked.name
        if not asked.action or not who or who == REDDIT:
            raise RefusedError(422, "Send an `action`, and your name as `who`.")
        holder = thread["handling"].claimed_by
        if asked.action == "claim" and holder not in ("", who):
            raise RefusedError(409, f"{holder} has just claimed this thread.")
        at_ms = stamp_after(one.at_ms for one in thread["actions"])
        until = int(time.time()) + 60 * asked.minutes if asked.action == "snooze" else 0
        action = Action(asked.thread_id, thread["subreddit"], at_ms, who, asked.action, until)
        self._incidents.add_actions([action])
        return self.thread(asked)

    def tone(self, asked: Asked) -> dict[str, Any]:
        end, span = self._views.clock(), HOUR * asked.hours
        step = max(600, span // PERIODS)
        start = max(0, end - span) // step * step
        every = self._views.tone(asked.subreddit, min(start, end - WEEK), end, step)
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
            "gaps": self._views.gaps(asked.subreddit, start),
        }

    def health(self, asked: Asked) -> dict[str, Any]:
        end, span = int(time.time()), HOUR * asked.hours
        step = max(60, span // PERIODS)
        return {
            "start": max(0, end - span),
            "end": end,
            "step": step,
            "lags": self._views.lags(end - span, step),
            "gaps": self._views.gaps(asked.subreddit, 0),
            "dead_letters": self._views.dead_letters(),
            "messages": self._views.messages(asked.subreddit),
        }

    def record(self, asked: Asked) -> dict[str, Any]:
        alerted = self._views.alerted(asked.subreddit, MOST_ALERTS)
        actions = self._incidents.actions(alerted)
        verdicts = Counter(handling(found).verdict for found in actions.values())
        acted = ("locked", "removed", "removed_comment")
        return {
            "alerts": len(alerted),
            "useful": verdicts["useful"],
            "false_alarms": verdicts["false_alarm"],
            "moderated": sum(any(one.action in acted for one in a) for a in actions.values()),
            "following": self._views.sequels(alerted),
        }

    def _handled(self, threads: Rows) -> Rows:
        actions, now = self._incidents.actions([t["thread_id"] for t in threads]), int(time.time())
        self._thresholds.refresh()
        for thread in threads:
            state = handling(log := actions[thread["thread_id"]])
            thread |= {"actions": log, "handling": state, "silenced": state.silenced(now)}
            thread["threshold"] = self._thresholds.of(thread["subreddit"])
        return threads
