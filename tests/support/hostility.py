"""Comments whose hostility is given, so that tests of alerts do not depend on the text model."""

from hackles.agents.ingest.baselines import BaselineEnricher
from hackles.schemas.events import Kind
from hackles.schemas.records import Entry
from tests.support.records import T0, comment

POLITE, JAB, ATTACK, THREAT, RANT = (
    "Thanks, I see.",
    "Read it again, friend.",
    "Your mother must be proud.",
    "See you on Monday.",
    "This airline is disgusting and I hate it.",
)
INSULT = "You are a disgusting idiot and I hate you."
"""An attack that is angry too."""
SCORES = {
    POLITE: {"attack": 20, "rudeness": 100, "abuse": 5, "toxicity": 100},
    RANT: {"attack": 100, "rudeness": 300, "abuse": 50, "toxicity": 8000},
    JAB: {"attack": 1000, "rudeness": 4500, "abuse": 10, "toxicity": 2000},
    ATTACK: {"attack": 7500, "rudeness": 9000, "abuse": 200, "toxicity": 6000},
    THREAT: {"attack": 8500, "rudeness": 9000, "abuse": 9500, "toxicity": 5000},
}
SCORES[INSULT] = SCORES[ATTACK]


def give_scores(monkeypatch):
    """Any other text has none, like a row stored before they existed."""
    enrich = BaselineEnricher.enrich

    def enriched(self, events, reading, **more):
        entries = enrich(self, events, reading, **more)
        for event, entry in zip(events, entries, strict=True):
            entry.scores = SCORES.get(event.text, {})
        return entries

    monkeypatch.setattr(BaselineEnricher, "enrich", enriched)


def fight(thread="t1", time=T0, size=4, name="f", parent=None, people="ab", **more):
    """Records of people who trade attacks down one chain, a second apart."""
    ids = [parent, *(f"{thread}{name}{n}" for n in range(size))]
    return [
        comment(id, thread, time + n, ATTACK, ids[n], author=people[n % len(people)], **more)
        for n, id in enumerate(ids[1:])
    ]


def entries(*lines, start=0, gap=60):
    """Each line is an author, a text and its parent's number, or None for no parent."""
    found = []
    for n, (author, text, parent) in enumerate(lines, start):
        time, above = T0 + gap * n, "" if parent is None else f"c{parent}"
        item = Kind.COMMENT, f"c{n}", "t", "testing", above, time, time, 0, ord(author)
        found.append(Entry(*item, False, False, False, [0] * 10, "model", 0.1, 0.2))
        found[-1].scores = SCORES[text]
    return found
