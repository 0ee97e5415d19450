"""Turns the rows of a table, or the objects of a JSON file, into records with Reddit's names."""

import hashlib
from collections import Counter
from collections.abc import Callable
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.streams.files.dialect import Row
from hackles.streams.reddit.placeholders import NOBODY
from hackles.streams.reddit.saved.aliases import squashed
from hackles.streams.reddit.saved.cells import Picks, bare_id, is_nothing
from hackles.streams.reddit.saved.kinds import NO_PARENT, kind_of
from hackles.streams.reddit.saved.layout import COMMENT_NEEDS, Layout
from hackles.streams.reddit.saved.permalinks import permalink_parts

Record = dict[str, Any]
_NO_AUTHOR = ("DELETED", "deleted", "Deleted", "None")
_LONGEST_ID = 64


class RowReader:
    """Reads rows that all have the same columns."""

    def __init__(
        self, layout: Layout, pick: Callable[[Row, Picks], Record], skipped: Counter[str]
    ) -> None:
        self.layout, self._pick, self._skipped = layout, pick, skipped
        self._is_mixed = bool(layout.title or layout.types or "body" not in layout.own)
        self.is_used = self._has_posts = self._has_comments = False
        self._from_addresses: dict[str, str] = {}
        self._thread_of: dict[str, str] = {}
        self._joined: set[str] = set()
        self._problem = ""
        if layout.doubts:
            self._problem = f"more than one column could be `{next(iter(layout.doubts))}`"
        if layout.texts_only and layout.columns.absent:
            self._problem = "the column that was asked for is missing"
        picked = dict(layout.comment)
        self.only_renames = picked.keys() >= set(COMMENT_NEEDS) and not (
            self._is_mixed or self._problem or layout.has_positions or layout.time_of_day
        )
        self._picked = tuple(picked.items())

    def renamed(self, row: Row) -> Record | None:
        """The fast way for a reader that `only_renames`. None if this row needs more."""
        comment = {field: row[column] for field, column in self._picked}
        author = comment.get("author", "")
        is_tidy = (
            type(author) is type(comment["subreddit"]) is type(comment["link_id"]) is str
            and type(comment["id"]) is str
            and "/" not in author
            and author not in _NO_AUTHOR
            and comment.get("parent_id") not in NO_PARENT
        )
        return comment if is_tidy else None

    def records(self, row: Row, around: Record) -> list[Record]:
        """A comment, a post, both from a join, or nothing. `around` fills in missing fields."""
        comment = self._pick(row, self.layout.comment)
        kind = kind_of(self.layout, row, comment) if self._is_mixed else "comment"
        if kind in ("community", "user"):
            self._skipped[kind] += 1
            return []
        self.is_used = True
        if self._problem and not (kind == "post" and self.layout.texts_only):
            raise BadRecordError(self._problem)
        if kind == "post":
            return [self._post(row, self._pick(row, self.layout.post), around)]
        self._complete(row, comment, around)
        if self.layout.joined_post and (post := self._joined_post(row, comment)):
            return [post, comment]
        return [comment]

    def context(self, row: Row) -> Record:
        """The subreddit and the thread that a row names."""
        named = self._pick(row, self.layout.comment)
        if self.layout.title and "id" in named:
            named.setdefault("link_id", named["id"])
        self._locate(row, named, ("subreddit", "link_id", ""))
        return {f: named[f] for f in ("subreddit", "link_id") if isinstance(named.get(f), str)}

    def read_as(self) -> list[tuple[str, str]]:
        """Columns that were read under another name, each with its field."""
        layout = self.layout
        picks = [*dict(layout.comment).items()] * self._has_comments
        picks += [*dict(layout.joined_post if self._joined else layout.post).items()] * (
            self._has_posts
        )
        picks += self._from_addresses.items()
        return [
            (column, field)
            for field, column in picks
            if squashed(column) != squashed(field) and (field == "body" or not layout.texts_only)
        ]

    def _complete(self, row: Row, comment: Record, around: Record) -> None:
        self._has_comments = True
        if not (comment.get("id") and "link_id" in comment and "subreddit" in comment):
            self._locate(row, comment, ("subreddit", "link_id", "id"))
        if comment.get("parent_id") in NO_PARENT:
            del comment["parent_id"]
        if self.layout.texts_only and "body" in self.layout.own:
            comment.setdefault("body", None)
        for field in ("id", "link_id"):
            if type(comment.get(field)) is int and not self.layout.texts_only:
                comment[field] = str(comment[field])
        if around:
            comment.update(around | comment)
        if self.layout.follows_parents and "link_id" not in comment:
            self._follow_parent(comment)
        if self.layout.has_positions and "link_id" in comment and "id" in comment:
            thread, position = bare_id(comment["link_id"]), str(comment["id"])
            above = position.rpartition("_")[0]
            comment["id"] = placed_id(thread, position)
            comment["parent_id"] = above and placed_id(thread, above)
        self._tidy(row, comment)

    def _follow_parent(self, comment: Record) -> None:
        parent = str(comment.get("parent_id"))
        if thread := parent if parent.startswith("t3_") else self._thread_of.get(bare_id(parent)):
            comment["link_id"] = self._thread_of[bare_id(comment.get("id"))] = thread

    def _post(self, row: Row, post: Record, around: Record) -> Record:
        self._has_posts = True
        if not (post.get("id") and "subreddit" in post):
            self._locate(row, post, ("subreddit", "id", ""))
        if "subreddit" in around:
            post.setdefault("subreddit", around["subreddit"])
        post.setdefault("title", "")
        self._tidy(row, post)
        return post

    def _joined_post(self, row: Row, comment: Record) -> Record | None:
        if (thread := bare_id(comment.get("link_id"))) in self._joined:
            return None
        post = self._pick(row, self.layout.joined_post)
        if is_nothing(post.get("title")) or "created_utc" not in post or not thread:
            return None
        self._joined.add(thread)
        return self._post(row, post | {"id": thread}, comment)

    def _locate(self, row: Row, record: Record, fields: tuple[str, str, str]) -> None:
        """Fills in the subreddit, the thread and the comment from the row's permalinks."""
        if not record.get("id") and str(record.get("name")).startswith(("t1_", "t3_")):
            record["id"] = record["name"]
        for column in self.layout.addresses:
            parts, thread = permalink_parts(row[column]), record.get(fields[1])
            if not parts or (thread and bare_id(thread) != parts[1]):
                continue  # a post may link to another thread
            for field, part in zip(fields, parts, strict=True):
                if field and part and not record.get(field):
                    record[field] = part
                    self._from_addresses[field] = column

    def _tidy(self, row: Row, record: Record) -> None:
        if type(author := record.get("author")) is str:
            name = author.removeprefix("/").removeprefix("u/")
            record["author"] = NOBODY if name in _NO_AUTHOR else name
        elif type(author) is int:
            record["author"] = str(author)
        if self.layout.time_of_day and "created_utc" in record:
            record["created_utc"] = f"{record['created_utc']} {row[self.layout.time_of_day]}"


def placed_id(thread: str, position: str) -> str:
    """An id for a comment that is known only by its place in its thread's tree."""
    whole = f"{thread}_{position}"
    if len(whole) <= _LONGEST_ID:
        return whole
    return f"{thread}_{hashlib.sha256(whole.encode(errors='replace')).hexdigest()[:16]}"
