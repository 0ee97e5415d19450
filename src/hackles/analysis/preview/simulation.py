"""Plays stored threads through the engine's alerts and the daily budget, at each sensitivity."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from hackles.agents.alerting.budget import DAY, FIGHT_WAIT_SECONDS, Budget
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.analysis.preview import store
from hackles.schemas.communities import Describe
from hackles.schemas.incidents import Incident, Message
from hackles.schemas.policy import SENSITIVITIES, Policies
from hackles.schemas.records import FIGHT_STATE, STALE_FIGHT_SECONDS, Entry
from hackles.schemas.tables import Reader
from hackles.threads.alerts import AlertRules, ThreadAlerts

HOUR, WEEK = 3600, 7 * DAY
_State = tuple[int, Incident]
"""An incident as it stood from a time on."""


class Story(Struct):
    """One incident, from its alert to the end of the files."""

    first: Incident
    last: Incident
    sent_at: int | None = None
    """None if it got no message of its own."""


class Simulation(Struct):
    sensitivity: str
    stories: list[Story] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)


def simulate(read: Reader, policies: Policies, describe: Describe) -> list[Simulation]:
    """As if nobody had claimed, judged or locked anything."""
    levels = {name: AlertThresholds(_set_to(policies, name)) for name in SENSITIVITIES}
    loosest = [levels["high"].policies.default, *levels["high"].policies.own.values()]
    posts = store.warm_posts(
        read, *(min(one.threshold(kind) for one in loosest) for kind in ("angry", "fight"))
    )
    titles = {
        thread_id: post.title
        for (thread_id, subreddit), post in posts.items()
        if not policies.of(subreddit).exempts(post)
    }
    states: dict[str, dict[str, list[_State]]] = {name: defaultdict(list) for name in levels}
    for journal in store.journals(read, sorted(titles)):
        first = journal[0][0]
        for name, thresholds in levels.items():
            found = _states(journal, thresholds.rules(describe), titles[first.thread_id])
            states[name][first.subreddit] += found
    simulations = [Simulation(name) for name in levels]
    for one in simulations:
        for own in filter(None, states[one.sensitivity].values()):
            own.sort(key=lambda state: state[0])
            messages = _messages(own, levels[one.sensitivity], MessageWriter("", describe))
            one.stories += _stories(own, messages)
            one.messages += messages
    return simulations


def _set_to(policies: Policies, level: str) -> Policies:
    both = {"sensitivity": level, "fight_sensitivity": level}
    own = {name: replace(policy, **both) for name, policy in policies.own.items()}
    return Policies(replace(policies.default, **both), own)


def _states(
    journal: Sequence[tuple[Entry, float | None]], rules: AlertRules, title: str
) -> Iterator[_State]:
    alerts, incidents = ThreadAlerts(rules), dict[str, Incident]()
    for entry, forecast in journal:
        raised, heat = alerts.add(entry, forecast), alerts.heat
        for alert in raised.alerts:
            incidents[alert.incident_id] = Incident(*astuple(alert), title=title)
        changed = {one.incident_id: one for one in (*raised.alerts, raised.update) if one}
        for id_, one in incidents.items():
            if one.kind == "angry":
                last_at, state = entry.at, {}
            elif fight := changed.get(id_):
                last_at, state = fight.last_attack_at, {f: getattr(fight, f) for f in FIGHT_STATE}
            else:
                continue
            course = {"last_at": last_at, "heat_now": heat.value, "peak_heat": heat.peak}
            yield entry.at, replace(one, **state, **course)


def _messages(
    states: list[_State], thresholds: AlertThresholds, writer: MessageWriter
) -> list[Message]:
    """Looks at each change, and each hour while a message or a digest may still be owed."""
    changes = defaultdict(list)
    for time, incident in states:
        changes[time].append(incident)
    hours = range(1, (DAY + STALE_FIGHT_SECONDS) // HOUR)
    ticks = {(hour + later) * HOUR for hour in {t // HOUR for t in changes} for later in hours}
    ticks |= {incident.at + FIGHT_WAIT_SECONDS for _, incident in states}
    week: dict[str, Incident] = {}
    sent: list[Message] = []
    told: list[Message] = []
    for now in sorted(ticks | changes.keys()):
        week |= {one.incident_id: one for one in changes.get(now, ())}
        week = {id_: one for id_, one in week.items() if one.at >= now - WEEK}
        told = [message for message in told if message.at >= now - WEEK]
        if week:
            new = Budget(list(week.values()), told, thresholds, True).messages(writer, now)
            told += new
            sent += new
    return sent


def _stories(states: list[_State], messages: list[Message]) -> list[Story]:
    stories: dict[str, Story] = {}
    for _, incident in states:
        stories.setdefault(incident.incident_id, Story(incident, incident)).last = incident
    for message in messages:
        if message.kind == "alert":
            stories[message.incident_ids[0]].sent_at = message.at
    return list(stories.values())
