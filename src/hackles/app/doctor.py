"""Checks each connection that the settings ask for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Literal

from hackles.app.alerts import Routing
from hackles.app.cluster import open_cluster
from hackles.app.console import check_exposure
from hackles.app.platforms import describe
from hackles.app.screening import load_screen, model_folders
from hackles.app.settings import Settings
from hackles.app.sources import by_site, open_source, polled_names
from hackles.app.stores import reading
from hackles.clock import SYSTEM_CLOCK
from hackles.formatting import duration, listed
from hackles.models.text.loading import load_scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.schemas.tables import rows
from hackles.streams.source import UnavailableError

Finding = tuple[str, Literal["ok", "WARNING", "PROBLEM"], str]
"""What was checked, whether it is well, and what was found."""


def examine(settings: Settings, kafka: bool) -> Iterator[Finding]:
    """It sends no message."""
    checks: dict[str, Callable[[], str]] = {
        "Store": partial(_store, settings),
        "Emotion model": partial(_model, settings),
        "Learning": partial(_learning, settings),
        "Console": partial(_console, settings),
        "Alerts": partial(_routes, settings),
    }
    for folder in sorted(model_folders(settings.policies(), Scope())):
        checks[f"Screening model {folder}"] = partial(_screen, folder)
    if kafka:
        checks["Kafka"] = lambda: f"has {open_cluster(settings).topic('events')}"
    for name, check in checks.items():
        yield _checked(name, check)
    yield from _sources(settings)


def _sources(settings: Settings) -> Iterator[Finding]:
    names = list(settings.policies().own)
    polled = polled_names(names, settings)
    if settings.push_token:
        yield _pushes(settings, alone=not names or len(polled) < len(names))
    elif not names:
        yield "Communities", "PROBLEM", "the settings name none; `hackles init` asks for yours"
    for own in by_site(polled).values():
        yield from _site(own, settings)


def _site(names: list[str], settings: Settings) -> Iterator[Finding]:
    try:
        source = open_source(names, settings, b"", SYSTEM_CLOCK)
        for name in names:
            try:
                yield describe(name).display, "ok", source.check(name)
            except UnavailableError as error:
                yield describe(name).display, "PROBLEM", str(error)
    except HacklesError as error:
        yield describe(names[0]).platform, "PROBLEM", str(error).partition("\n")[0]


def _pushes(settings: Settings, alone: bool) -> Finding:
    """`alone` says that some community has no other source."""
    taken, last = f"will be taken on {settings.push_host}:{settings.push_port}", 0
    with suppress(HacklesError, OSError), reading(settings, "doctor") as read:
        last = rows(read("last-push"))[0]["at"]
    if last:
        return "Push", "ok", f"{taken}; the last came {duration(SYSTEM_CLOCK.now() - last)} ago"
    quiet = ", and no alert can come until a feed of yours does (docs/operators/push.md)" * alone
    return "Push", "WARNING", f"{taken}, but nothing has ever pushed{quiet}"


def _checked(name: str, check: Callable[[], str]) -> Finding:
    try:
        return name, "ok", check()
    except (HacklesError, OSError) as error:
        return name, "PROBLEM", str(error).partition("\n")[0]


def _store(settings: Settings) -> str:
    folder = settings.folder
    folder.secret()
    folder.require_room()
    if not settings.clickhouse and not folder.database.exists():
        return f"will be made in {folder.path}"
    with reading(settings, "doctor", create=True) as read:
        last = rows(read("totals"))[0]["last_poll"]
    return (
        f"answers; the last poll was {duration(SYSTEM_CLOCK.now() - last)} ago"
        if last
        else "answers"
    )


def _model(settings: Settings) -> str:
    scorer = load_scorer(settings.model, settings.device)
    scorer.score(["A test."])
    return f"{scorer.emotion_model.name} runs"


def _screen(folder: str) -> str:
    return f"{load_screen(folder).name} loads"


def _console(settings: Settings) -> str:
    check_exposure(settings)
    return f"will be at {settings.console_address()}"


def _routes(settings: Settings) -> str:
    routing, policies = Routing(settings), settings.policies()
    found = {route.name for name in policies.own or ["a"] for route in routing.of(name)}
    if not found:
        return "are shown in the console and the terminal, and sent nowhere"
    shadow = [describe(name).display for name, policy in policies.own.items() if policy.shadow]
    return (
        f"go to {', '.join(sorted(found))}; `hackles alert test` sends one"
        + f"; in shadow mode: {listed(shadow)}" * bool(shadow)
    )


def _learning(settings: Settings) -> str:
    if settings.learn:
        return "is on (`learn = true`): models are trained on your communities' data"
    return "is off (`learn = false`): nothing is trained on your communities' data"
