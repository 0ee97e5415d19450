"""Screened posts as the API gives them, and the storing of verdicts."""

from typing import Any

from hackles.schemas.communities import Describe
from hackles.schemas.policy import Policies
from hackles.schemas.tables import Rows
from hackles.screening.records import Judgement, Verdict, consensus
from hackles.screening.review.store import ReviewStore
from hackles.web.api import stamp_after
from hackles.web.application import refusal


class Review:
    """For one request at a time."""

    def __init__(self, store: ReviewStore, policies: Policies, describe: Describe) -> None:
        self.store, self._policies, self._describe = store, policies, describe

    def in_use(self) -> bool:
        policies = self._policies.default, *self._policies.own.values()
        return any(policy.screen_model for policy in policies) or self.store.in_use()

    def cases(self, thread_ids: list[str]) -> Rows:
        """In this order, without those that have been erased."""
        cases, verdicts = self.store.cases(thread_ids), self.store.verdicts(thread_ids)
        for case in cases:
            given = [one for one in verdicts[case["thread_id"]] if not one.practice]
            community = self._describe(case["subreddit"])
            case |= community.fields() | {"link": community.link(case["thread_id"])}
            case["team"] = consensus(one.verdict for one in given) if given else None
            case["verdicts"] = given
        return cases

    def case(self, thread_id: str) -> dict[str, Any]:
        for case in self.cases([thread_id]):
            return case
        raise refusal(404, "This post was not screened, or has been erased.")

    def give(self, case: dict[str, Any], who: str, verdict: Judgement, practice: bool) -> None:
        # A verdict that is older than its post's screening counts as given without the image.
        earlier = [1000 * case["at"], *(one.at_ms for one in case["verdicts"])]
        at_ms, who = stamp_after(earlier, self.store.clock), self.store.spelling(who)
        thread_id, subreddit = case["thread_id"], case["subreddit"]
        self.store.add_verdict(Verdict(thread_id, subreddit, at_ms, who, verdict, practice))
        if not practice and case["has_image"] and self._policies.of(subreddit).screen_practice:
            self.store.keep_for_practice(thread_id)
