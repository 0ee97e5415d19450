"""Which columns of a file make a comment, and which make a post."""

import re

from hackles.streams.reddit.saved.aliases import Owner, squashed
from hackles.streams.reddit.saved.columns import Columns
from hackles.streams.reddit.saved.permalinks import permalink_parts

COMMENT_NEEDS = ("id", "link_id", "subreddit", "created_utc", "body")
TEXT_NEEDS = ("id", "body")
POSITION = re.compile(r"\d{1,5}(?:_\d+)*")
"""RedditExtractoR's id: `2_1` is the first reply to a thread's second comment."""
_SHARED = ("permalink", "type", "subreddit")
_POSTS_ONLY = ("title", "selftext", "link_flair_text")
_COMMENTS_ONLY = ("link_id", "parent_id", "body", "controversiality")
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")
_MAY_NEST = ("author", "user", "subreddit", "community", "submission", "post", "thread")


class Layout:
    """With `texts_only`, a row needs nothing but a text, whose column it `may_guess`."""

    def __init__(
        self, columns: Columns, *, texts_only: bool, is_table: bool, may_guess: bool = True
    ) -> None:
        self.columns, self.texts_only = columns, texts_only
        self.addresses = columns.ranked("permalink", "comment", "", "post")
        self.types = columns.ranked("type", "")
        self.title = columns.best("title", "post", "")
        # In JSON, an object with only a title is the post among a thread's comments.
        self._may_guess_text = texts_only and may_guess and (is_table or not self.title)
        own = self.own = self._comment_columns()
        self.has_own_text = own.get("body") in columns.ranked("body", "comment")
        self.has_text = bool(self.title or columns.ranked("body", "comment", ""))
        self.may_nest = [name for name in columns.names if name in _MAY_NEST]
        self.time_of_day = self._time_of_day()
        self.has_positions = self._has_positions()
        # Only a reply to the post names the thread then, and its own replies follow it.
        self.follows_parents = "parent_id" in own and not ("link_id" in own or self.addresses)
        places = columns.ranked("subreddit", "", "comment", "post")
        subreddits = [("subreddit", column) for column in reversed(places)]
        self.comment = [*own.items(), *subreddits]
        self.post = [*self._post_columns(), *subreddits] if self.title or self.types else []
        # A join repeats the post beside each of its comments.
        self.joined_post = [pick for pick in self.post if pick[1] not in own.values()]
        if "created_utc" not in dict(self.joined_post) or texts_only:
            self.joined_post = []
        self.doubts = {
            field: rivals
            for field, rivals in columns.doubts.items()
            if field
            in (("body",) if texts_only else (*COMMENT_NEEDS, "parent_id", "author", "title"))
        }

    def _comment_columns(self) -> dict[str, str]:
        columns = self.columns
        fields = (f for f in columns.fields() if f not in _SHARED + _POSTS_ONLY)
        own = {f: column for f in fields if (column := columns.best(f, "comment", ""))}
        has_own_id = own.get("id") in columns.ranked("id", "comment")
        if "body" not in own and (text := self._other_text(has_own_id=has_own_id)):
            own["body"] = text
        if "link_id" in own and any(map(permalink_parts, columns.sample(own["link_id"]))):
            self.addresses.insert(0, own.pop("link_id"))
        plain_id = columns.ranked("id", "")
        if has_own_id and squashed(own["id"]) == "structure" and "user" in columns.names:
            own["author"] = "user"  # RedditExtractoR 2, whose `author` wrote the post
        elif "link_id" not in own and not has_own_id and self._is_posts_id(own.get("id")):
            own["link_id"] = own.pop("id")
        elif has_own_id and plain_id and columns.ranked("title", "") and not self.addresses:
            own.setdefault("link_id", plain_id[0])  # the plain names are the post's
        return own

    def _is_posts_id(self, column: str | None) -> bool:
        """In a join, `id` may be the post's, and would make all its comments one."""
        if not (column and self.title and self.columns.ranked("body", "comment")):
            return False
        ids = list(map(str, self.columns.sample(column)))
        links = (link for name in self.addresses for link in self.columns.sample(name))
        threads = {parts[1] for parts in map(permalink_parts, links) if parts}
        return bool(ids) and (threads.issuperset(ids) or 2 * len(set(ids)) <= len(ids))

    def _other_text(self, *, has_own_id: bool) -> str | None:
        columns = self.columns
        if has_own_id and (selftext := columns.best("selftext", "comment", "")):
            return selftext
        if not self._may_guess_text:
            return None
        texts = columns.prose()
        if len(texts) > 1:
            columns.doubts["body"] = list(texts)
        return texts[0] if texts else None

    def _post_columns(self) -> list[tuple[str, str]]:
        columns, picks = self.columns, []
        owners: tuple[Owner, ...] = ("", "post")
        for owner in owners:
            if text := columns.best("body", owner):
                picks.append(("selftext", text))
            for field in columns.fields():
                if field not in _SHARED + _COMMENTS_ONLY and (column := columns.best(field, owner)):
                    picks.append((field, column))
        if (thread := self.own.get("link_id")) and squashed(thread) != "linkid":
            picks.append(("id", thread))
        urls = (column for column in self.addresses if squashed(column).endswith("url"))
        return picks + [("url", column) for column in urls]

    def _time_of_day(self) -> str | None:
        """A column of its own, beside one with only the date."""
        columns = self.columns
        times = columns.ranked("created_utc", "comment", "")
        if len(times) != 2 or any(map(columns.has_time, times)):
            return None
        for date, clock in (times, times[::-1]):
            if any(_TIME_OF_DAY.match(str(value)) for value in columns.sample(clock)):
                self.own["created_utc"] = date
                return clock
        return None

    def _has_positions(self) -> bool:
        column = self.own.get("id")
        if column not in self.columns.ranked("id", "comment") or "parent_id" in self.own:
            return False
        return all(POSITION.fullmatch(str(value).strip()) for value in self.columns.sample(column))
