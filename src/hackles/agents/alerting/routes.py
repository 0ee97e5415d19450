"""The ways to reach a team: Discord, Slack, apprise's services, modmail, and a signed webhook."""

import hashlib
import hmac
import html
import logging
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import requests

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Message

# Their logs show addresses, which hold tokens.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)
_DISCORD = re.compile(r"^https://(?:ptb\.|canary\.)?discord(?:app)?\.com/api/(?:v\d+/)?")
_DISCORD_HOOK = re.compile(r"https://discord\.com/api/webhooks/\d+/[\w-]+(\?thread_id=\d+)?")
_SLACK_HOOK = re.compile(r"https://hooks\.slack\.com/services/[\w/]+")
_NO_PREVIEWS = 4  # a link's preview would show Reddit's text as it is
TIMEOUT_SECONDS = 10
LONGEST_RETRY_AFTER = 3600


class UndeliveredError(HacklesError):
    def __init__(self, problem: str, retry_after: str = "") -> None:
        super().__init__(problem)
        self.wait = min(int(retry_after), LONGEST_RETRY_AFTER) if retry_after.isdecimal() else 0


class Route(NamedTuple):
    name: str
    """Safe to show and to store."""
    send: Callable[[Message], None]
    """Blocks for some seconds at most. Raises `HacklesError`, with no secret in it."""


def _name(service: str, address: str) -> str:
    return f"{service} {hashlib.sha256(address.encode()).hexdigest()[:6]}"


def _post(url: str, **content: Any) -> None:
    try:
        reply = requests.post(
            url, **content, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
        )
    except (requests.RequestException, ValueError) as error:
        raise UndeliveredError(type(error).__name__) from None
    reply.close()
    if not 200 <= reply.status_code < 300:
        raise UndeliveredError(f"HTTP {reply.status_code}", reply.headers.get("Retry-After", ""))


def service(url: str, place: str, mention: str = "") -> Route:
    """`mention` is the id of a Discord role or a Slack group. Nobody else is ever pinged."""
    import apprise

    hub, url = apprise.Apprise(), _DISCORD.sub("https://discord.com/api/", url.strip())
    if not hub.add(url) or len(hub) != 1:
        raise HacklesError(
            f"{place} is not an address that apprise knows. Use a Discord or Slack webhook's "
            "address, or one from https://github.com/caronc/apprise."
        )

    def send(message: Message) -> None:
        text = f"{message.subject}\n{message.text}"
        pinged = mention if message.alert_kind else ""
        # apprise drops a Discord thread's id, and gives Slack no text for a phone's notification.
        if _DISCORD_HOOK.fullmatch(url):
            _post(url, json=_for_discord(text, pinged), params={"wait": "true"})
        elif _SLACK_HOOK.fullmatch(url):
            _post(url, json=_for_slack(text, pinged))
        elif not hub.notify(message.text, message.subject, body_format=apprise.NotifyFormat.TEXT):
            raise UndeliveredError("the service refused it, or could not be reached")

    return Route(_name(str(hub[0].service_name), url), send)


def _for_discord(text: str, mention: str) -> dict[str, Any]:
    allowed: dict[str, list[str]] = {"parse": []}
    if mention.isdecimal():
        text, allowed["roles"] = f"<@&{mention}> {text}", [mention]
    return {"content": text, "allowed_mentions": allowed, "flags": _NO_PREVIEWS}


def _for_slack(text: str, mention: str) -> dict[str, Any]:
    ping = f"<!subteam^{mention}> " * mention.startswith("S")
    return {"text": ping + html.escape(text, quote=False), "unfurl_links": False}


def webhook(url: str, secret: str, clock: Clock = SYSTEM_CLOCK) -> Route:
    def send(message: Message) -> None:
        fields = msgspec.structs.asdict(message)
        del fields["template"], fields["routes"]
        body, now = msgspec.json.encode(fields), str(clock.now())
        signature = hmac.digest(secret.encode(), f"{now}.".encode() + body, "sha256").hex()
        headers = {
            "Content-Type": "application/json",
            "X-Hackles-Id": message.id,
            "X-Hackles-Timestamp": now,
            "X-Hackles-Signature": f"sha256={signature}",
        }
        _post(url, data=body, headers=headers)

    return Route(_name("Webhook", url), send)


def modmail(subreddit: str, display: str, compose: Callable[[str, str, str], None]) -> Route:
    def send(message: Message) -> None:
        # In Reddit's Markdown, a line ends only after two spaces.
        compose(subreddit, message.subject[:100], message.text.replace("\n", "  \n"))

    return Route(f"Modmail {display}", send)
