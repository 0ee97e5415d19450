"""The API of the review queue and of practice. Nothing here reaches Reddit."""

from typing import Any

from hackles.console.parameters import RefusedError, RequestParameters, stamp_after
from hackles.schemas.communities import Describe
from hackles.schemas.policy import Policies
from hackles.schemas.tables import Rows
from hackles.screening.records import Verdict, consensus
from hackles.screening.store import Screenings

MOST_CASES = 100
_BEFORE_ANSWERING = ("thread_id", "subreddit", "display", "at", "title", "flair", "has_image")


class Review:
    def __init__(self, store: Screenings, policies: Policies, describe: Describe) -> None:
        self._store, self._policies, self._describe = store, policies, describe

    def in_use(self) -> bool:
        policies = self._policies.default, *self._policies.own.values()
        return any(policy.screen_model for policy in policies) or self._store.in_use()

    def queue(self, params: RequestParameters) -> dict[str, Any]:
        listed = self._store.listed(params.view, params.subreddit, MOST_CASES)
        return {"counts": self._store.counts(params.subreddit), "cases": self._cases(listed)}

    def case(self, params: RequestParameters) -> dict[str, Any]:
        for case in self._cases([params.thread_id]):
            return case
        raise RefusedError(404, "This post was not screened, or has been erased.")

    def blurred(self, params: RequestParameters) -> bytes:
        return self._picture(params, blurred=True)

    def image(self, params: RequestParameters) -> bytes:
        return self._picture(params, blurred=False)

    def judge(self, params: RequestParameters) -> dict[str, Any]:
        case = self.case(params)
        self._store.add_verdict(_verdict(params, case, practice=False))
        if self._policies.of(case["subreddit"]).screen_practice and case["has_image"]:
            self._store.keep_for_practice(params.thread_id)
        return self.case(params)

    def practice(self, params: RequestParameters) -> dict[str, Any]:
        """The next case, without what the team or the model made of it."""
        if not params.name:
            raise RefusedError(422, "Send your name as `who`.")
        left = self._store.unpractised(params.name, params.subreddit)
        cases = ({key: case[key] for key in _BEFORE_ANSWERING} for case in self._cases(left[:1]))
        answers = self._store.practised(params.name, params.subreddit)
        return {
            "case": next(cases, None),
            "left": len(left),
            "answered": len(answers),
            "agreed": sum(answer == consensus(team) for answer, team in answers),
        }

    def answer(self, params: RequestParameters) -> dict[str, Any]:
        case = self.case(params)
        answer = _verdict(params, case, practice=True)
        given = self._store.verdicts([params.thread_id])[params.thread_id]
        if any(one.who == answer.who for one in given):
            raise RefusedError(409, "You have judged this post before.")
        if not case["team"]:
            raise RefusedError(409, "The team has not judged this post.")
        self._store.add_verdict(answer)
        return self.practice(params) | {"case": case, "answer": answer.verdict}

    def _cases(self, thread_ids: list[str]) -> Rows:
        cases, verdicts = self._store.cases(thread_ids), self._store.verdicts(thread_ids)
        for case in cases:
            given = [one for one in verdicts[case["thread_id"]] if not one.practice]
            case["team"] = consensus(one.verdict for one in given) if given else None
            case["verdicts"] = given
            community = self._describe(case["subreddit"])
            case |= community.fields() | {"link": community.link(case["thread_id"])}
        return cases

    def _picture(self, params: RequestParameters, blurred: bool) -> bytes:
        if found := self._store.picture(params.thread_id, blurred):
            return found
        raise RefusedError(404, "The store has no image of this post.")


def _verdict(params: RequestParameters, case: dict[str, Any], practice: bool) -> Verdict:
    if not params.verdict or not params.name:
        raise RefusedError(422, "Send a `verdict`, and your name as `who`.")
    at_ms = stamp_after(one.at_ms for one in case["verdicts"])
    return Verdict(
        params.thread_id, case["subreddit"], at_ms, params.name, params.verdict, practice
    )
