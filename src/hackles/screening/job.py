"""Screens live image posts. The store is its only memory, so it resumes after a kill."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress

import numpy as np
from msgspec.structs import replace
from PIL import Image

from hackles.agents.supervisor import in_background
from hackles.schemas.errors import BadRecordError
from hackles.schemas.incidents import Scope
from hackles.schemas.policy import Policies
from hackles.screening import thumbnails
from hackles.screening.downloads import AT_ONCE, Downloader, DownloadError
from hackles.screening.model.encoders import ImagePost
from hackles.screening.model.model import Screen
from hackles.screening.model.tags import tags_of
from hackles.screening.records import FAILED, JUDGEMENTS, Case, Screening, Unscreened, consensus
from hackles.screening.store import Screenings

RETRY_SECONDS = (30, 300, 1800)
GATHER_SECONDS = 0.3


class VerdictLearner:
    """Each subreddit's model, as its own team's verdicts have taught it."""

    def __init__(self, store: Screenings, learn: bool) -> None:
        self._store, self._learn = store, learn
        self._known: dict[str, tuple[int, Screen, int]] = {}

    def taught(self, subreddit: str, trained: Screen) -> tuple[Screen, int]:
        """And the number of posts that it has learnt from."""
        if not self._learn:
            return trained, 0
        mark = self._store.examples_version(subreddit)
        if subreddit not in self._known or self._known[subreddit][0] != mark:
            screen, judged = trained, self._store.training_examples(subreddit, trained.name)
            if judged:
                rows = np.array([vector for vector, _ in judged], np.float32)
                ranks = [JUDGEMENTS.index(consensus(given)) for _, given in judged]
                screen = trained.taught(rows, np.array(ranks, np.float32) / 2)
            self._known[subreddit] = mark, screen, len(judged)
        return self._known[subreddit][1:]


class Screener:
    def __init__(
        self,
        store: Screenings,
        screens: Mapping[str, Screen],
        policies: Policies,
        scope: Scope,
        downloader: Downloader,
        learn: bool,
    ) -> None:
        """`screens` are by the `screen_model` that names them."""
        self._store, self._screens, self._policies = store, screens, policies
        self._downloader, self._learner = downloader, VerdictLearner(store, learn)
        self._all_but = not scope.subreddits and bool(policies.default.screen_model)
        self._names = [
            name
            for name in scope.subreddits or policies.own
            if bool(policies.of(name).screen_model) != self._all_but
        ]
        self._downloads: dict[Future[None], Unscreened] = {}
        self._arrived: dict[str, bytes] = {}
        self._in_hand: Unscreened | None = None

    def run(self) -> bool:
        """Starts downloads, and screens those that have ended. Returns whether it had work."""
        busy = [post.thread_id for post in self._downloads.values()]
        for post in self._store.unscreened(self._names, self._all_but, busy, AT_ONCE - len(busy)):
            self._downloads[in_background(self._download, post)] = post
        if not self._downloads:
            return False
        ready = defaultdict(list)
        # After a failure it waits for the same post, or an idle round would pass for a success.
        retried = [job for job, post in self._downloads.items() if post == self._in_hand]
        wait(retried)
        for job in wait(self._downloads, GATHER_SECONDS).done:
            post = self._downloads.pop(job)
            self._in_hand = post
            try:
                job.result()
                picture = thumbnails.downscale(self._arrived.pop(post.thread_id))
                ready[post.subreddit].append((post, picture))
            except BadRecordError as error:
                self._fail(post, error)
        for subreddit, posts in ready.items():
            self._screen_apart_if_need_be(subreddit, posts)
        self._in_hand = None
        return True

    def skip(self) -> str:
        """Leaves the post on which `run` failed to a person."""
        post, self._in_hand = self._in_hand, None
        if post:
            self._fail(post, BadRecordError("Screening kept failing on this post."))
        return f"post {post.thread_id}" if post else ""

    def _screen_apart_if_need_be(
        self, subreddit: str, pictured: list[tuple[Unscreened, Image.Image]]
    ) -> None:
        """So that one post on which the model fails takes no other with it."""
        with suppress(Exception):
            if len(pictured) > 1:
                self._screen(subreddit, pictured)
                return
        for one in pictured:
            self._in_hand = one[0]
            self._screen(subreddit, [one])

    def _download(self, post: Unscreened) -> None:
        self._arrived[post.thread_id] = self._downloader.fetch(post.address)

    def _fail(self, post: Unscreened, error: BadRecordError) -> None:
        transient = isinstance(error, DownloadError) and error.transient
        waits = RETRY_SECONDS[post.attempts :] if transient else ()
        case, failure = self._blank(post)
        failure.problem = str(error)
        failure.retry_at = failure.at + waits[0] if waits else 0
        self._store.add([case], [failure])

    def _screen(self, subreddit: str, pictured: list[tuple[Unscreened, Image.Image]]) -> None:
        trained = self._trained(subreddit)
        screen, taught = self._learner.taught(subreddit, trained)
        posts = [ImagePost(image, p.title, tags_of(p.title, p.flair)) for p, image in pictured]
        rows = trained.encode(posts)
        probabilities = screen.probabilities(rows)
        cases, screenings = [], []
        for (source, picture), post, row, probability, outcome in zip(
            pictured, posts, rows, probabilities, screen.outcomes(probabilities), strict=True
        ):
            case, screening = self._blank(source)
            weights = dict(screen.weightiest_tags(post, row))
            case.tags, case.weights = list(weights), list(weights.values())
            cases.append(
                replace(case, image=thumbnails.jpeg(picture), blurred=thumbnails.blurred(picture))
            )
            screening.outcome, screening.probability = outcome, float(probability)
            screenings.append(replace(screening, vector=row.tolist(), taught=taught))
        self._store.add(cases, screenings)

    def _blank(self, post: Unscreened) -> tuple[Case, Screening]:
        """Its rows, as they are until the model has spoken."""
        model, names = self._trained(post.subreddit), (post.thread_id, post.subreddit)
        now, attempts = self._store.clock.now(), post.attempts + 1
        return (
            Case(*names, post.expires, post.title, post.flair),
            Screening(*names, now, attempts, model.name, model.encoders, FAILED),
        )

    def _trained(self, subreddit: str) -> Screen:
        return self._screens[self._policies.of(subreddit).screen_model]
