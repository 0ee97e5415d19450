"""Writes the page that lists each alert with its exchange."""

from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from hackles.analysis.preview import store
from hackles.analysis.preview.simulation import Simulation, Story
from hackles.analysis.preview.store import Said
from hackles.analysis.preview.summary import HEADINGS, Volume, totals
from hackles.formatting import counted, duration, plain
from hackles.schemas.communities import Describe
from hackles.schemas.policy import Policies
from hackles.schemas.tables import Reader

LATER_COMMENTS = 8
LONGEST_COMMENT = 700


def write_page(
    path: Path,
    read: Reader,
    simulations: list[Simulation],
    volumes: list[Volume],
    policies: Policies,
    describe: Describe,
) -> None:
    stories = [story for one in simulations for story in one.stories]
    said = store.comments(read, {(s.first.thread_id, id_) for s in stories for id_ in _shown(s)})
    page, chosen = _PreviewPage(said, policies, describe), policies.default.sensitivity
    fields = {
        "headings": "".join(f"<th>{heading}</th>" for heading in HEADINGS),
        "rows": "\n".join(_row(*row, chosen=chosen) for row in totals(volumes)),
        "sections": "\n".join(map(page.section, simulations)),
    }
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    path.write_text(template.substitute(fields), "utf-8")


def _row(level: str, *numbers: object, chosen: str) -> str:
    button = f'<input type="radio" name="level" id="{level}"{" checked" * (level == chosen)}>'
    cells = "".join(f"<td>{number}</td>" for number in numbers)
    return f"<tr><th><label>{button} {level}</label></th>{cells}</tr>"


def _shown(story: Story) -> list[str]:
    known = story.first.comment_ids
    return known + [id_ for id_ in story.last.comment_ids if id_ not in known][:LATER_COMMENTS]


class _PreviewPage:
    def __init__(self, said: dict[str, Said], policies: Policies, describe: Describe) -> None:
        self._said, self._policies, self._describe = said, policies, describe

    def section(self, simulation: Simulation) -> str:
        stories = sorted(simulation.stories, key=lambda s: (s.first.kind != "fight", s.first.at))
        sent = [self._story(one) for one in stories if one.sent_at is not None]
        held = [self._story(one) for one in stories if one.sent_at is None]
        worse = sum(message.kind == "worse" for message in simulation.messages)
        followed = f", and {counted(worse, 'follow-up')}" * bool(worse)
        return (
            f'<section class="{simulation.sensitivity}">'
            f"<h2>{counted(len(sent), 'alert')} would have been sent{followed}</h2>"
            f"{''.join(sent)}"
            f"<h2>{counted(len(held), 'alert')} would have had no message</h2>"
            "<p>These wait in the console: anger that everyone shares, an angry thread whose fight "
            "has its own alert, and what the daily budget or quiet hours held back.</p>"
            f"{''.join(held)}</section>"
        )

    def _story(self, story: Story) -> str:
        alert, community = story.first, self._describe(story.first.subreddit)
        kind = "Fight" if alert.kind == "fight" else f"Angry {community.thread_noun}"
        when = self._policies.of(alert.subreddit).local(alert.at)
        facts = f"{community.display} · {when:%Y-%m-%d %H:%M %Z}"
        if story.sent_at and story.sent_at - alert.at >= 300:
            facts += f" · sent {duration(story.sent_at - alert.at)} later"
        title = plain(alert.title) or f"{community.thread_noun.title()} {alert.thread_id}"
        reasons = "".join(f"<li>{escape(reason)}</li>" for reason in alert.reasons)
        unfolded = " open" * (alert.kind == "fight" and story.sent_at is not None)
        return (
            f'<article><p class="facts"><b class="{alert.kind}">{kind}</b> {escape(facts)}</p>'
            f'<h3><a href="{escape(alert.link)}"><bdi>{escape(title)}</bdi></a></h3>'
            f"<ul>{reasons}</ul><details{unfolded}><summary>"
            f"The {community.comment_noun}s</summary>"
            f"{self._exchange(story)}</details></article>\n"
        )

    def _exchange(self, story: Story) -> str:
        """In order of writing, each after the comment that it answers."""
        shown, people, parts = _shown(story), dict[int, int](), dict[str, str]()
        for comment in filter(None, map(self._said.get, shown)):
            parent = self._said.get(comment.parent_id)
            if parent and parent.id not in shown and story.first.kind == "fight":
                parts.setdefault(parent.id, self._comment(parent, "context", people))
            mark = "attack" if comment.id in story.last.attack_ids else "counted"
            parts[comment.id] = self._comment(comment, mark, people)
            if comment.id == story.first.comment_ids[-1]:
                parts[comment.id] += '<p class="raised">The alert comes here.</p>'
        more = len(story.last.comment_ids) - len(shown)
        return "".join(parts.values()) + f"<p>And {more} more like these.</p>" * (more > 0)

    def _comment(self, comment: Said, mark: str, people: dict[int, int]) -> str:
        def name(one: Said) -> str:
            return f"Person {people.setdefault(one.author, len(people) + 1)}"

        parent = self._said.get(comment.parent_id)
        who = name(comment) + (f" to {name(parent)}" if parent and mark != "context" else "")
        body = plain(comment.body or "(erased)", LONGEST_COMMENT)
        label = " · attack" * (mark == "attack")
        return (
            f'<blockquote class="{mark}"><small>{who}{label}</small>'
            f'<p dir="auto">{escape(body)}</p></blockquote>'
        )
