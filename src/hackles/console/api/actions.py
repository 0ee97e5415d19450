"""What the team does about a thread, and the checks that keep two people from crossing."""

from typing import Annotated, Any, Literal

from litestar.params import FromPath, JSONBody
from msgspec import Meta

from hackles.console.context import ConsoleContext
from hackles.console.standing import by_team, parse_version, standing_thread, version
from hackles.schemas.incidents import Action, Handling, Verb
from hackles.web.api import Injected, Signed, moderator, same_name, stamp_after, writes
from hackles.web.application import refusal


class ActionRequest(Signed):
    action: Literal[Verb, "take_over", "undo"]
    incident_id: Annotated[str, Meta(description="With none, it is about the whole thread.")] = ""
    minutes: Annotated[int, Meta(ge=1, le=7 * 24 * 60, description="For a snooze.")] = 60
    seen: Annotated[str, Meta(pattern=r"^(\d+-\d+)?$", description="The `version` shown.")] = ""

    @property
    def stored_as(self) -> str:
        return "claim" if self.action == "take_over" else self.action


@writes("/threads/{thread_id:str}/actions")
def act(
    console: Injected[ConsoleContext],
    login: Injected[str],
    thread_id: FromPath[str],
    data: JSONBody[ActionRequest],
) -> dict[str, Any]:
    """Stores an action, and gives the thread. With `seen`, it is safe to repeat."""
    thread, who = standing_thread(console, thread_id), moderator(login, data.who)
    if same_name(who, thread["platform"]):
        raise refusal(422, f"Choose another name: {who} is shown beside what happens on the site.")
    who, done = console.threads.spelling(who), by_team(thread["actions"])
    if data.seen and data.seen != thread["version"]:
        if _is_repeat(data, who, done, len(thread["incidents"])):
            return thread
        raise refusal(409, _what_changed(data.seen, done, len(thread["incidents"])))
    if data.action == "undo":
        if not done or not same_name(done[-1].who, who):
            raise refusal(409, "Only the latest action can be undone, by whoever took it.")
        console.threads.delete_action(done[-1])
    else:
        _check_claim(data, who, _handling(thread, data.incident_id).claimed_by)
        console.incidents.add_actions([_action(console, thread, data, who)])
    console.thresholds.refresh(now=True)
    return standing_thread(console, thread_id)


def _is_repeat(asked: ActionRequest, who: str, done: list[Action], alerts: int) -> bool:
    """The reply was lost, or the button was pressed twice."""
    if asked.action == "undo":  # what was to be undone is gone, and nothing has come after it
        return parse_version(asked.seen)[0] > (done[-1].at_ms if done else 0)
    same = done and same_name(done[-1].who, who) and done[-1].action == asked.stored_as
    return bool(same) and asked.seen == version(done[:-1], alerts)


def _what_changed(seen: str, done: list[Action], alerts: int) -> str:
    if parse_version(seen)[1] != alerts:
        return "This thread has a new alert. Look at that first."
    who = done[-1].who if done else "Somebody"
    return f"{who} has acted on this since the page showed it. Look again."


def _handling(thread: dict[str, Any], incident_id: str) -> Handling:
    states: dict[str, Handling] = {"": thread["handling"]}
    states |= {one["incident_id"]: one["handling"] for one in thread["incidents"]}
    if incident_id not in states:
        raise refusal(404, "This thread has no such incident.")
    return states[incident_id]


def _check_claim(asked: ActionRequest, who: str, holder: str) -> None:
    if asked.action in ("claim", "release") and holder and not same_name(holder, who):
        raise refusal(409, f"{holder} has claimed this thread. It must be taken over.")


def _action(
    console: ConsoleContext, thread: dict[str, Any], asked: ActionRequest, who: str
) -> Action:
    earlier = [one.at_ms for one in thread["actions"]]
    earlier += [1000 * one["at"] for one in thread["incidents"]]
    return Action(
        thread["thread_id"],
        thread["subreddit"],
        stamp_after(earlier, console.clock),
        who,
        asked.stored_as,
        until=console.clock.now() + 60 * asked.minutes if asked.action == "snooze" else 0,
        incident_id=asked.incident_id,
    )


HANDLERS = [act]
