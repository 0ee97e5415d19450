"""The wording of messages. They link to comments, and quote none."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from hackles.agents.alerting.titles import title_field, with_titles
from hackles.formatting import counted, duration
from hackles.schemas.communities import Community, Describe
from hackles.schemas.incidents import Incident, Message
from hackles.schemas.records import incident_id

LONGEST_TEXT = 1700  # with the subject, under Discord's 2,000, the lowest limit of the services


class MessageWriter(NamedTuple):
    console: str
    """Its address, without a final slash."""
    describe: Describe

    def alert(self, incident: Incident, now: int) -> Message:
        community, lines = self.describe(incident.subreddit), [f"{r}." for r in incident.reasons]
        if incident.kind == "fight":
            lines.append(_latest_attack(incident, community, now))
        elif now - incident.at >= 300:
            lines.insert(0, f"It began {duration(now - incident.at)} ago:")
            lines.append(f"Its heat is now {incident.heat_now:.1f}.")
        subject = "Fight" if incident.kind == "fight" else f"Angry {community.thread_noun}"
        return self._about(incident, Message("", "alert", "", now, subject, "\n".join(lines)))

    def worse(self, incident: Incident, told: Message, now: int) -> Message:
        community = self.describe(incident.subreddit)
        if incident.kind == "fight":
            subject = "Fight getting worse"
            change = f"{incident.reasons[0]}.\n{_latest_attack(incident, community, now)}"
        else:
            subject = f"Angry {community.thread_noun} getting worse"
            change = (
                f"Its heat has risen from {told.heat:.1f} to {incident.heat_now:.1f} in "
                f"{duration(now - told.at)}; 0 is usual in {community.display}. "
                f"{counted(incident.comments_since, community.comment_noun)} since the alert."
            )
        text = f"{change}\nThis is the last message about it."
        return self._about(incident, Message("", "worse", "", now, subject, text))

    def digest(self, held: Sequence[Incident], day: datetime, now: int) -> Message:
        subreddit, link = held[0].subreddit, f"{self.console}/queue"
        text, shown = "These got no message of their own. The worst come first:\n\n", 0
        titles = {incident.thread_id: incident.title for incident in held}
        for incident in held:
            # No longer than it is now, even if it is edited before the digest is sent.
            title = title_field(incident.thread_id, min(80, len(incident.title)))
            entry = f"{_label(incident)}: {title}\n{incident.link}\n\n"
            if _size(with_titles(text + entry, titles) + link) > LONGEST_TEXT - 60:
                break
            text, shown = text + entry, shown + 1
        text += f"And {len(held) - shown:,} more.\n" * (shown < len(held)) + f"Console: {link}"
        community = self.describe(subreddit)
        angry = f"angry {community.thread_noun}"
        kinds = Counter("fight" if one.kind == "fight" else angry for one in held)
        subject = f"Digest for {community.display}: " + " and ".join(
            counted(number, noun) for noun, number in kinds.items()
        )
        id_ = f"digest-{subreddit}-{day:%Y-%m-%d}"
        message = Message(id_, "digest", subreddit, now, subject, text, console_link=link)
        message.thread_ids, message.template = list(titles), text
        message.text = with_titles(text, titles)
        message.incident_ids = [one.incident_id for one in held]
        return message

    def tone(self, subreddit: str, comments: int, mean: float, usual: float, now: int) -> Message:
        link = f"{self.console}/tone?subreddit={quote(subreddit, safe='')}"
        community = self.describe(subreddit)
        text = (
            f"Anger averages {mean:.2f} in the last hour's {comments:,} {community.comment_noun}s, "
            f"across several {community.thread_noun}s; {usual:.2f} is usual here.\n\n"
            f"Console: {link}"
        )
        subject = f"{community.display} is angrier than usual"
        id_ = f"tone-{subreddit}-{now}"
        return Message(id_, "tone", subreddit, now, subject, text, console_link=link)

    def test(self, subreddit: str, now: int) -> Message:
        reasons = [
            "Two people have traded 4 attacks in 9 minutes",
            "Hackles is 90% sure that this is a fight",
        ]
        link = self.describe(subreddit).address
        sample = Incident("", subreddit, now, 0, reasons, "", link, 0, "", "fight", last_at=now)
        sample.title, sample.attack_ids = "A synthetic thread, to test alerts", [""] * 4
        message = self.alert(sample, now)
        message.id, message.kind = f"test-{now}", "test"
        message.subject = f"Test: {message.subject}"
        message.thread_ids, message.incident_ids = [], []
        return message

    def _about(self, incident: Incident, message: Message) -> Message:
        thread, id_ = incident.thread_id, incident.incident_id
        message.id, message.subreddit = f"{message.kind}-{id_}", incident.subreddit
        message.thread_ids, message.incident_ids = [thread], [id_]
        message.alert_kind, message.attacks = incident.kind, len(incident.attack_ids)
        message.heat, message.link = incident.heat_now, incident.link
        message.console_link = f"{self.console}/thread/{thread}" if thread else self.console
        if id_ not in (thread, incident_id(thread, "fight", 1)):  # the page opens on those anyway
            message.console_link += f"?incident={quote(id_, safe='')}"
        message.subject += f" in {self.describe(incident.subreddit).display}"
        place = "The exchange" if incident.kind == "fight" else "The heated branch"
        message.template = (
            f"“{title_field(thread)}”\n\n{message.text}\n\n"
            f"{place}: {message.link}\nConsole: {message.console_link}"
        )
        message.text = with_titles(message.template, {thread: incident.title})
        return message


def _latest_attack(fight: Incident, community: Community, now: int) -> str:
    what = "attack" if fight.attack_ids else f"rude {community.comment_noun}"
    return f"The latest {what} was {duration(now - fight.last_at)} ago."


def _label(incident: Incident) -> str:
    if incident.kind == "fight":
        attacks = len(incident.attack_ids)
        return "Fight" + f", {counted(attacks, 'attack')}" * bool(attacks)
    return f"Heat {incident.peak_heat:.1f}" + ", shared anger" * incident.shared


def _size(text: str) -> int:
    """As the services count: an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
