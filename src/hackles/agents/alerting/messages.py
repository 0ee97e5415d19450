"""The wording of messages. They link to comments, and quote none."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from hackles.formatting import counted, duration, plain
from hackles.schemas.communities import Describe
from hackles.schemas.incidents import Incident, Message

LONGEST_TITLE = 140
LONGEST_TEXT = 1700  # with the subject, under Discord's 2,000, the lowest limit of the services
_LOOK_ALIKES = str.maketrans("@<>[]*_~`|\\#^&", "＠‹›［］∗＿∼ˋ∣∖＃ˆ＆")
_LINKING = re.compile(r"(?<=\w)\.(?=[^\W\d]{2})|(?<=[:/])/|(?<=\b[uUrR])/")


def defused(text: str, longest: int = LONGEST_TITLE) -> str:
    """Users' text, unable to ping, format or link in any chat service."""
    text = plain(text, longest).translate(_LOOK_ALIKES)
    return _LINKING.sub(lambda mark: "․" if mark[0] == "." else "∕", text)


class MessageWriter(NamedTuple):
    console: str
    """Its address, without a final slash."""
    describe: Describe

    def alert(self, incident: Incident, now: int) -> Message:
        lines = [f"{reason}." for reason in incident.reasons]
        if now - incident.at >= 300:
            lines.insert(0, f"It began {duration(now - incident.at)} ago:")
            lines.append(f"Its heat is now {incident.heat:.1f}.")
        return self._about(incident, Message("", "alert", "", now, "Heating up", "\n".join(lines)))

    def worse(self, incident: Incident, told: Message, now: int) -> Message:
        text = (
            f"Its heat has risen from {told.heat:.1f} to {incident.heat:.1f} in "
            f"{duration(now - told.at)}; 0 is usual in "
            f"{self.describe(incident.subreddit).display}. "
            f"{counted(incident.comments_since, 'comment')} since the alert.\n"
            "This is the last message about it."
        )
        return self._about(incident, Message("", "worse", "", now, "Getting worse", text))

    def digest(self, held: Sequence[Incident], day: datetime, now: int) -> Message:
        subreddit, link = held[0].subreddit, f"{self.console}/queue"
        text, shown = "Held back by the daily budget or by quiet hours, hottest first:\n\n", 0
        for incident in held:
            entry = f"Heat {incident.peak_heat:.1f}: {_title(incident, 80)}\n{incident.link}\n\n"
            if _size(text + entry + link) > LONGEST_TEXT - 60:
                break
            text, shown = text + entry, shown + 1
        text += f"And {len(held) - shown:,} more.\n" * (shown < len(held)) + f"Console: {link}"
        subject = f"Digest for {self.describe(subreddit).display}: "
        subject += counted(len(held), "more heated thread")
        id_, threads = f"digest-{subreddit}-{day:%Y-%m-%d}", [i.thread_id for i in held]
        return Message(id_, "digest", subreddit, now, subject, text, threads, console_link=link)

    def tone(self, subreddit: str, comments: int, mean: float, usual: float, now: int) -> Message:
        link = f"{self.console}/tone?subreddit={quote(subreddit, safe='')}"
        text = (
            f"Anger averages {mean:.2f} in the last hour's {comments:,} comments, across several "
            f"threads; {usual:.2f} is usual here.\n\nConsole: {link}"
        )
        subject = f"{self.describe(subreddit).display} is angrier than usual"
        id_ = f"tone-{subreddit}-{now}"
        return Message(id_, "tone", subreddit, now, subject, text, console_link=link)

    def test(self, subreddit: str, now: int) -> Message:
        community = self.describe(subreddit)
        reasons = [
            "5 of the last 12 comments are angry, from 3 people in 9 minutes",
            f"Anger averages 0.41 in them; 0.08 is usual in {community.display}",
        ]
        title, link = "A synthetic thread, to test alerts", community.address
        sample = Incident("", subreddit, title, now, 4.2, reasons, link, 4.2, 4.2, now, 0)
        message = self.alert(sample, now)
        message.id, message.kind, message.subject = (
            f"test-{now}",
            "test",
            f"Test: {message.subject}",
        )
        message.thread_ids = []
        return message

    def _about(self, incident: Incident, message: Message) -> Message:
        thread = incident.thread_id
        message.id, message.subreddit = f"{message.kind}-{thread}", incident.subreddit
        message.thread_ids, message.heat, message.link = [thread], incident.heat, incident.link
        message.console_link = f"{self.console}/thread/{thread}" if thread else self.console
        message.subject += f" in {self.describe(incident.subreddit).display}"
        message.text = (
            f"“{_title(incident)}”\n\n{message.text}\n\n"
            f"The heated branch: {message.link}\nConsole: {message.console_link}"
        )
        return message


def _title(incident: Incident, longest: int = LONGEST_TITLE) -> str:
    return defused(incident.title, longest) or f"Thread {incident.thread_id}"


def _size(text: str) -> int:
    """As the services count: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
