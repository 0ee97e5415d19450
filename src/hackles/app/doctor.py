"""Checks each connection that the settings ask for."""

from collections.abc import Callable, Iterator
from functools import partial

from hackles.app.alerts import Routing
from hackles.app.cluster import open_cluster
from hackles.app.console import check_exposure
from hackles.app.reddit import open_reddit
from hackles.app.screening import load_screen, model_folders
from hackles.app.settings import Settings
from hackles.app.stores import reading
from hackles.clock import SYSTEM_CLOCK
from hackles.formatting import counted, duration
from hackles.models.text.loading import load_scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.schemas.tables import rows
from hackles.streams.reddit.client import Reddit, UnavailableError


def examine(settings: Settings, kafka: bool) -> Iterator[tuple[str, bool, str]]:
    """What was checked, whether it is well, and what was found. It sends no message."""
    checks: dict[str, Callable[[], str]] = {
        "Store": partial(_store, settings),
        "Emotion model": partial(_model, settings),
        "Console": partial(_console, settings),
        "Alerts": partial(_routes, settings),
    }
    for folder in sorted(model_folders(settings.policies(), Scope())):
        checks[f"Screening model {folder}"] = partial(_screen, folder)
    if kafka:
        checks["Kafka"] = lambda: f"has {open_cluster(settings).topic('events')}"
    subreddits = settings.policies().own
    if settings.push_token:
        checks["Push"] = lambda: f"will be taken on {settings.push_host}:{settings.push_port}"
    if polls := settings.reddit_client_id or not settings.push_token:
        checks["Reddit"] = partial(_credentials, settings)
    for name, check in checks.items():
        yield (result := _checked(name, check))
    if polls and result[1]:
        app, user = open_reddit(settings), open_reddit(settings, sign_in=True)
        for name in subreddits:
            yield _checked(f"r/{name}", partial(_subreddit, app, user, name))


def _checked(name: str, check: Callable[[], str]) -> tuple[str, bool, str]:
    try:
        return name, True, check()
    except (HacklesError, OSError) as error:
        return name, False, str(error).partition("\n")[0]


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
    shadow = [name for name, policy in policies.own.items() if policy.shadow]
    return (
        f"go to {', '.join(sorted(found))}; `hackles alert test` sends one"
        + f"; {counted(len(shadow), 'subreddit')} in shadow mode" * bool(shadow)
    )


def _credentials(settings: Settings) -> str:
    open_reddit(settings, sign_in=True).get_once("/api/info/", id="t3_1")
    return "accepts the credentials"


def _subreddit(app: Reddit, user: Reddit, name: str) -> str:
    """Comments are read as the app, which cannot see a private subreddit."""
    app.get_once(f"/r/{name}/comments/", limit=1)
    if not user.signed_in:
        return "can be read"
    try:
        user.get_once(f"/r/{name}/about/log/", limit=1)
    except UnavailableError:
        return "can be read; its mod log cannot"
    return "can be read, with its mod log"
