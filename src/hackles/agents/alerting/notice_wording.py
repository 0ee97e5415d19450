"""The wording of notices: messages about Hackles itself, and not about a thread."""

from collections.abc import Sequence
from typing import NamedTuple

from hackles.agents.alerting.titles import defused
from hackles.formatting import counted, duration
from hackles.schemas.events import Gap
from hackles.schemas.incidents import Message, NoticeKind

_CATCHING_UP = "Fights of the last six hours are still sent, with their age."


class NoticeWriter(NamedTuple):
    console: str
    """Its address, without a final slash."""

    def stall(self, since: int, now: int) -> Message:
        text = (
            f"Nothing new has been stored for {duration(now - since)}, so no alert can come. "
            "Hackles keeps trying, and will say when the feed is back."
        )
        return self._notice("stall", since, now, "The feed has stalled", text)

    def recovered(self, since: int, until: int, now: int) -> Message:
        text = f"It had stalled for {duration(until - since)}. {_CATCHING_UP}"
        return self._notice("recovered", since, now, "The feed is back", text)

    def down(self, gap: Gap, now: int) -> Message:
        text = (
            f"For {duration(gap.end - gap.start)} it sent no alerts: it was stopped, or could not "
            f"reach its database or Kafka. {_CATCHING_UP}"
        )
        return self._notice("down", gap.start, now, "Hackles is running again", text)

    def late(self, gap: Gap, lag: int, now: int) -> Message:
        text = (
            f"The newest comments arrive {duration(lag)} after they were written, so alerts are "
            "late too. The feed may have a backlog, or give local times with no time zone. "
            + _CATCHING_UP
        )
        return self._notice("late", gap.start, now, "The feed is late", text)

    def refused(self, count: int, reasons: Sequence[str], now: int) -> Message:
        text = (
            f"Hackles could not read {counted(count, 'record')}, which is most or all of what the "
            "feed has lately sent. They raise no alerts. The commonest reasons:\n"
        ) + "\n".join(f"- {defused(reason.replace('`', ''))}" for reason in reasons)
        return self._notice("refused", now, now, "The feed's records are being refused", text)

    def outage(self, service: str, now: int) -> Message:
        text = "It can send no alerts meanwhile. It keeps trying."
        return self._notice("outage", now, now, f"Hackles cannot reach {service}", text)

    def full_disk(self, now: int) -> Message:
        text = "It can send no alerts until somebody makes room, and starts it again."
        return self._notice("outage", now, now, "Hackles has stopped: its disk is full", text)

    def _notice(self, kind: NoticeKind, since: int, now: int, subject: str, text: str) -> Message:
        link = f"{self.console}/health"
        text += f"\n\nConsole: {link}"
        return Message(f"{kind}-{since}", kind, "", now, subject, text, console_link=link)
