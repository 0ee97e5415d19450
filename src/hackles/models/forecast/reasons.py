"""Puts the models' contributions to one forecast into words.

The contributions choose and rank the themes. The inputs supply each theme's facts.
"""

from collections.abc import Callable, Mapping
from math import isnan
from typing import NamedTuple

from hackles.formatting import counted, duration
from hackles.schemas.inputs import HEADS, INCIVILITY, SUMMED

MOST_REASONS = 3
SLIGHTEST = 0.1  # of the logit: about a tenth more likely
EARLY_SECONDS, FEW_COMMENTS = 3600, 10
RUDE = 0.3
MARKED = 0.54  # half a deviation above a typical text, for one of the heads


class Facts(NamedTuple):
    of: Mapping[str, float]
    """Each of `INPUTS`."""
    community: str
    """As it is shown."""
    usual_anger: float

    def some(self, name: str, noun: str) -> str:
        return counted(int(self.of[name]), noun)

    def manner(self, prefix: str) -> str:
        """How a set of comments reads, if that stands out."""
        if self.of[f"{prefix}_rudeness"] >= RUDE:
            return "worded rudely"
        anger = self.of[f"{prefix}_anger"]
        if anger >= max(0.3, 3 * self.usual_anger):
            return "far angrier than usual here"
        heads = (name for name in HEADS if name != "topic" or prefix == "thread")
        head = max(heads, key=lambda name: self.of[f"{prefix}_{name}"])
        if self.of[f"{prefix}_{head}"] >= MARKED:
            return _MANNERS[head]
        return "angrier than usual here" if anger >= max(0.15, 1.5 * self.usual_anger) else ""

    def tone(self, prefix: str, subject: str) -> str:
        return f"{subject} {manner}" if (manner := self.manner(prefix)) else ""


_MANNERS = {
    "contested": "worded in a way that splits votes",
    "downvoted": "worded in a way that draws downvotes",
    "disputing": "worded like disagreement",
    "topic": "on a subject that often splits votes",
}


def _wording(facts: Facts) -> str:
    head = max(HEADS, key=facts.of.__getitem__)
    return f"It is {_MANNERS[head]}" if facts.of[head] >= MARKED else ""


def _anger(facts: Facts) -> str:
    anger, usual = facts.of["anger"], facts.usual_anger
    if anger < max(0.15, 1.5 * usual):
        return "It reads as disapproving" if facts.of["other_negative"] >= 0.3 else ""
    return f"Its anger is {anger:.2f}; {usual:.2f} is usual in {facts.community}"


def _incivility(facts: Facts) -> str:
    if facts.of["rudeness"] >= RUDE:
        return "It reads as rude to someone in the thread"
    return "It reads as uncivil" if facts.of["toxicity"] >= 0.5 else ""


def _replies(facts: Facts) -> str:
    replies, below = int(facts.of["replies"]), int(facts.of["descendants"])
    if not replies:
        return ""
    text, took = f"It drew {counted(replies, 'reply')}", facts.of["seconds_to_last_reply"]
    text += "" if isnan(took) else f" in {duration(took)}"
    text += f" and {below - replies} more below" if below > replies else ""
    return ", ".join(filter(None, [text, facts.manner("descendant")]))


def _received(facts: Facts) -> str:
    replies, manner = facts.some("received_comments", "reply"), facts.manner("received")
    if not facts.of["received_comments"]:
        return ""
    return ", ".join(filter(None, [f"Its author has drawn {replies} in this thread", manner]))


def _exchange(facts: Facts) -> str:
    if facts.of["exchange"]:
        return f"Two people have traded {int(facts.of['exchange']) + 2} comments in a row"
    share = facts.of["exchange_share"]
    return f"{share:.0%} of the thread is two people going back and forth" if share >= 0.1 else ""


def _branch(facts: Facts) -> str:
    others, manner = facts.some("branch_comments", "other comment"), facts.manner("branch")
    if not facts.of["branch_comments"]:
        return ""
    return ", ".join(filter(None, [f"Its branch has {others}", manner]))


def _timing(facts: Facts) -> str:
    age, since, after = facts.of["post_age"], facts.of["seconds_since_first"], "the post"
    if isnan(age):
        age, after = since, "the first comment"
    if not facts.of["predecessors"]:
        return "It is the thread's first comment"
    if age <= EARLY_SECONDS:
        return f"It came early, {duration(age)} after {after}"
    if facts.of["predecessors"] <= FEW_COMMENTS:
        return f"It came early in the thread, after {facts.some('predecessors', 'comment')}"
    return "It came while the thread was busy" if facts.of["share_last_hour"] >= 0.2 else ""


def _pace(facts: Facts) -> str:
    if not facts.of["successors"]:
        return ""
    text = f"{facts.some('successors', 'comment')} followed it in the thread"
    text += f" within {duration(60 * facts.of['horizon'])}"
    return ", ".join(filter(None, [text, facts.manner("successor")]))


def _place(facts: Facts) -> str:
    if facts.of["depth"] == 0:
        return "It answers the post itself"
    first = facts.of["earlier_siblings"] == 0
    return "It is the first reply to its parent" if first else ""


def _set(prefix: str, *more: str) -> tuple[str, ...]:
    return *(f"{prefix}_{feature}" for feature in SUMMED), *more


THEMES: list[tuple[Callable[[Facts], str], tuple[str, ...]]] = [
    (_wording, (*HEADS, "love", "amusement", "length")),
    (_incivility, INCIVILITY),
    (_anger, ("anger", "other_negative")),
    (lambda facts: "It asks a question" if facts.of["question"] else "", ("question",)),
    (lambda facts: "It quotes someone" if facts.of["quotation"] else "", ("quotation",)),
    (lambda facts: "It has a link" if facts.of["link"] else "", ("link",)),
    (
        _replies,
        _set("descendant", "replies", "descendants", "new_repliers", "seconds_to_last_reply"),
    ),
    (_received, _set("received", "received_comments")),
    (_exchange, ("exchange", "exchange_share", "author_share")),
    (_branch, _set("branch", "branch_comments", "branch_share")),
    (
        _timing,
        (
            *("post_age", "parent_post_age", "seconds_since_first", "branch_position"),
            *("predecessors", "predecessor_authors", "seconds_for_last_5"),
            *("share_last_hour", "share_last_4_hours"),
        ),
    ),
    (_pace, _set("successor", "successors", "successor_authors", "new_authors", "horizon")),
    (_place, ("depth", "reply_delay", "siblings", "earlier_siblings", "to_poster")),
    (lambda facts: facts.tone("thread", "Much of the thread is"), _set("thread")),
    (lambda facts: facts.tone("parent", "What it answers is"), _set("parent")),
    (
        lambda facts: facts.tone("parent_author", "The person it answers has comments here"),
        _set("parent_author"),
    ),
    (
        lambda facts: facts.tone("author", "Its author's other comments in this thread are"),
        _set("author", "author_comments", "author_earlier"),
    ),
    (lambda facts: "It is by the poster" if facts.of["by_poster"] else "", ("by_poster",)),
    (lambda facts: f"Votes split more often in {facts.community} than in most", ("level",)),
]


def reasons(facts: Facts, contributions: Mapping[str, float]) -> list[str]:
    """Strongest first. None, if nothing raises the forecast much."""
    pulls = [(sum(contributions[name] for name in names), say) for say, names in THEMES]
    pulls.sort(key=lambda pull: -pull[0])
    said = [say(facts) for pull, say in pulls if pull >= SLIGHTEST]
    return list(filter(None, said))[:MOST_REASONS]
