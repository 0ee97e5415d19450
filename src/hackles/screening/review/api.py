"""The addresses of the review queue, and the router. Nothing here reaches a platform."""

from typing import Annotated, Any

from litestar import Response, Router
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Meta

from hackles.screening.records import Judgement, View
from hackles.screening.review.cases import Review
from hackles.screening.review.practice import answer, practice
from hackles.web.api import (
    Ids,
    Injected,
    Page,
    Signed,
    moderator,
    paging,
    providing,
    reads,
    same_name,
    with_total,
    writes,
)
from hackles.web.application import refusal


class VerdictRequest(Signed):
    verdict: Judgement
    has_image: Annotated[bool | None, Meta(description="As the user saw the case.")] = None


@reads("/review", dependencies=paging(100))
def review_queue(
    review: Injected[Review],
    community: Injected[str],
    page: Injected[Page],
    view: FromQuery[View] = "waiting",
    ids: Ids = None,
) -> Response[dict[str, Any]]:
    """How many posts each view has, and the cases of one."""
    counts = review.store.counts(community)
    cases = review.cases(ids or review.store.listed(view, community, page))
    return with_total({"counts": counts, "cases": cases}, len(cases) if ids else counts[view])


@reads("/review/{thread_id:str}")
def case(review: Injected[Review], thread_id: FromPath[str]) -> dict[str, Any]:
    return review.case(thread_id)


@reads("/review/{thread_id:str}/blurred", media_type="image/jpeg")
def blurred(review: Injected[Review], thread_id: FromPath[str]) -> bytes:
    return _picture(review, thread_id, blurred=True)


@reads("/review/{thread_id:str}/image", media_type="image/jpeg")
def image(review: Injected[Review], thread_id: FromPath[str]) -> bytes:
    return _picture(review, thread_id, blurred=False)


@writes("/review/{thread_id:str}/verdicts")
def judge(
    review: Injected[Review],
    login: Injected[str],
    thread_id: FromPath[str],
    data: JSONBody[VerdictRequest],
) -> dict[str, Any]:
    """Stores a verdict in place of the same person's last, and gives the case."""
    found = review.case(thread_id)
    if found["has_image"] and data.has_image is False:
        raise refusal(409, "The image has just arrived. Look at it first.")
    review.give(found, moderator(login, data.who), data.verdict, practice=False)
    return review.case(thread_id)


@writes("/review/{thread_id:str}/withdrawals")
def withdraw(
    review: Injected[Review], login: Injected[str], thread_id: FromPath[str], data: JSONBody[Signed]
) -> dict[str, Any]:
    """Takes back this person's verdict, and gives the case."""
    who, found = moderator(login, data.who), review.case(thread_id)
    for verdict in found["verdicts"]:
        if same_name(verdict.who, who):
            review.store.withdraw(verdict)
    return review.case(thread_id)


def _picture(review: Review, thread_id: str, blurred: bool) -> bytes:
    if found := review.store.picture(thread_id, blurred):
        return found
    raise refusal(404, "The store has no image of this post.")


def review_router(review: Review) -> Router:
    return Router(
        "/",
        route_handlers=[review_queue, case, blurred, image, judge, withdraw, practice, answer],
        dependencies={"review": providing(review)},
    )
