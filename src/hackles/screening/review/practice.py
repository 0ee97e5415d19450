"""The addresses of practice, in which a newcomer judges what the team has judged."""

from typing import Annotated, Any

from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Meta

from hackles.screening.records import Judgement, Verdict, consensus
from hackles.screening.review.cases import Review
from hackles.web.api import (
    LONGEST_NAME,
    Injected,
    Signed,
    moderator,
    reads,
    same_name,
    writes,
)
from hackles.web.application import refusal

_BEFORE_ANSWERING = ("thread_id", "subreddit", "display", "at", "title", "flair", "has_image")


class PracticeAnswer(Signed):
    verdict: Judgement
    subreddit: Annotated[str, Meta(description="Whose cases the reply counts.")] = ""


@reads("/practice")
def practice(
    review: Injected[Review],
    community: Injected[str],
    login: Injected[str],
    who: Annotated[str, QueryParameter(max_length=LONGEST_NAME)] = "",
    thread_id: Annotated[str, QueryParameter(name="id", description="In place of the next.")] = "",
) -> dict[str, Any]:
    """The next case. Until it is answered, it comes without anybody's opinion."""
    return _progress(review, moderator(login, who), community, thread_id)


@writes("/practice/{thread_id:str}")
def answer(
    review: Injected[Review],
    login: Injected[str],
    thread_id: FromPath[str],
    data: JSONBody[PracticeAnswer],
) -> dict[str, Any]:
    """Stores an answer, and gives the case in full."""
    who, found = moderator(login, data.who), review.case(thread_id)
    if _own(review, thread_id, who):
        raise refusal(409, "You have judged this post before.")
    if not found["team"]:
        raise refusal(409, "The team has not judged this post.")
    review.give(found, who, data.verdict, practice=True)
    return _progress(review, who, data.subreddit and found["subreddit"], thread_id)


def _own(review: Review, thread_id: str, who: str) -> Verdict | None:
    given = review.store.verdicts([thread_id])[thread_id]
    return next((one for one in given if same_name(one.who, who)), None)


def _progress(review: Review, who: str, community: str, thread_id: str) -> dict[str, Any]:
    left, answers = review.store.unpractised(who, community), review.store.practised(who, community)
    cases = review.cases([thread_id] if thread_id else left[:1])
    found = next((one for one in cases if one["team"]), None)
    own = _own(review, thread_id, who) if found and thread_id else None
    return {
        "case": {key: found[key] for key in _BEFORE_ANSWERING} if found and not own else found,
        "answer": own and own.verdict,
        "left": len(left),
        "answered": len(answers),
        "agreed": sum(given == consensus(team) for given, team in answers),
    }
