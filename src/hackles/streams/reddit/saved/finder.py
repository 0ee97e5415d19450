"""Finds the posts and comments in one file's rows or JSON values, and notes how it read them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.streams.files.dialect import Found, Row
from hackles.streams.reddit.listings import unwrapped
from hackles.streams.reddit.saved import nesting
from hackles.streams.reddit.saved.advice import advice
from hackles.streams.reddit.saved.aliases import meaning
from hackles.streams.reddit.saved.cells import from_cells, from_members
from hackles.streams.reddit.saved.columns import Chosen, Columns, column_named
from hackles.streams.reddit.saved.convokit import Corpus, is_utterance
from hackles.streams.reddit.saved.layout import COMMENT_NEEDS, TEXT_NEEDS, Layout
from hackles.streams.reddit.saved.rows import Record, RowReader, placed_id

_MOST_SHAPES = 1_000
_OTHERS = {"t2": "user", "t5": "community"}


class RecordFinder:
    """A `Finder` for Reddit. With `texts_only`, a row needs only a text."""

    def __init__(self, chosen: Chosen, subreddit: str, *, texts_only: bool) -> None:
        self._chosen, self._subreddit, self.texts_only = chosen, subreddit, texts_only
        self._needed = TEXT_NEEDS if texts_only else COMMENT_NEEDS
        self._own_names = frozenset(self._needed)
        self._readers: dict[frozenset[str], RowReader] = {}
        self._has_texts = False
        self._latest: RowReader | None = None
        self._latest_names: frozenset[str] = frozenset()
        self._all_columns: Sequence[str] = ()
        self.skipped: Counter[str] = Counter()
        self.chosen_fields = frozenset(means.field for means, _ in chosen)
        self._corpus = Corpus(())

    def use_conversations(self, conversations: Iterable[tuple[Any, Any]]) -> None:
        self._corpus = Corpus(conversations)

    def close(self) -> None:
        self._corpus.close()

    def field_of(self, column: str) -> str | None:
        given = (means for means, typed in self._chosen if column_named(typed, [column]))
        return means.field if (means := next(given, None) or meaning(column)) else None

    def worth_reading(self, columns: Sequence[str]) -> list[str]:
        self._all_columns = columns
        fields = {column: field for column in columns if (field := self.field_of(column))}
        texts = {"body"} if self.texts_only else {"body", "title"}
        return list(fields if texts & set(fields.values()) else columns)

    def table(self, samples: Sequence[Row]) -> Callable[[Row], list[Found]]:
        return partial(self._in_row, self._new_reader(list(samples[0]), samples, from_cells), {})

    def _in_row(self, reader: RowReader, around: Record, row: Row) -> list[Found]:
        if self._subreddit and not (reader.layout.addresses or "subreddit" in around):
            around = around | {"subreddit": self._subreddit}
        try:
            return [(record, row) for record in reader.records(row, around)]
        except BadRecordError as error:
            return [(error, row)]

    def plain(self, value: Any) -> Record | None:
        if type(value) is not dict:
            return None
        if self._latest and value.keys() == self._latest_names:
            return self._latest.renamed(value)
        if not self._is_reddits(value):
            return None
        self._has_texts = True
        return value

    def _is_reddits(self, node: Record) -> bool:
        """Whether it is a comment as Reddit gives it, which needs no work."""
        return (
            node.keys() >= self._own_names
            and not (self._chosen or node.get("replies") or node.get("comments"))
            and (self.texts_only or type(node["subreddit"]) is type(node["link_id"]) is str)
        )

    def in_json(self, value: Any) -> list[Found]:
        """In document order, with nested replies after what they answer."""
        if is_utterance(value):
            return [(self._corpus.record(value), value)]
        if type(value) is dict and self._is_flat(value):
            reader = self._reader(value)
            if (
                reader.only_renames
                and not value.keys() >= self._own_names
                and not nesting.may_have_replies(value)
            ):
                self._latest, self._latest_names = reader, frozenset(value)
            return self._in_object(value, {}, "")
        return list(self._walk(value))

    def _is_flat(self, node: Record) -> bool:
        if isinstance(next(iter(node.values()), None), dict | list):
            return False
        return self._reader(node).layout.has_text and not nesting.replies(node)

    def _walk(self, value: Any) -> Iterator[Found]:
        stack: list[tuple[Any, Record, str]] = [(value, {}, "")]
        while stack:
            node, around, position = stack.pop()
            if isinstance(node, list):
                for number in range(len(node), 0, -1):
                    stack.append((node[number - 1], around, f"{position}_{number}".lstrip("_")))
            elif isinstance(node, str) and self.texts_only:
                yield {"body": node}, {"text": node}
            elif not isinstance(node, dict):
                yield BadRecordError("not a JSON object"), {}
            elif "kind" in node and "data" in node and str(node["kind"]) in _OTHERS:
                self.skipped[_OTHERS[node["kind"]]] += 1
            elif (held := self._held(node, around)) is not None:
                stack += ((inner, context, position) for inner, context in reversed(held))
            else:
                found = self._in_object(node, around, position)
                yield from found
                if replies := nesting.replies(node):
                    below = nesting.context_below(found[-1][0] if found else None, around)
                    stack.append((replies, below, position if "parent_id" in below else ""))

    def read_as(self) -> list[tuple[str, str]]:
        return [pair for reader in self._readers.values() for pair in reader.read_as()]

    def found_columns(self) -> set[str]:
        absent = [set(reader.layout.columns.absent) for reader in self._readers.values()]
        return {typed for _, typed in self._chosen if any(typed not in each for each in absent)}

    def advice(self) -> str:
        used = (reader for reader in self._readers.values() if reader.is_used)
        has_subreddit = bool(self._subreddit)
        said = (advice(r.layout, self._all_columns, has_subreddit=has_subreddit) for r in used)
        return next(filter(None, said), "")

    def _held(self, node: Record, around: Record) -> list[tuple[Any, Record]] | None:
        """What a wrapper holds, each part with its context. None for a post or a comment."""
        if "kind" in node and (inner := unwrapped(node)) is not None:
            return [(inner, around)]
        if rows := nesting.transposed(node):
            return [(rows, around)]
        if self._reader(node).layout.has_text:
            return None
        if not (parts := nesting.holders(node)):
            return None if (inner := unwrapped(node)) is None else [(inner, around)]
        for about in nesting.descriptions(node):
            around = around | self._reader(about).context(about)
        return [(part, around) for part in parts]

    def _in_object(self, node: Record, around: Record, position: str) -> list[Found]:
        if self._is_reddits(node):
            return [(node, node)]
        reader, row = self._reader(node), node
        if (flat := nesting.flattened(node, reader.layout.may_nest)) is not node:
            reader, row = self._reader(flat), flat
        if "link_id" in around and "id" not in reader.layout.own:
            around = around | {"id": placed_id(str(around["link_id"]), position)}
        found = self._in_row(reader, around, row)
        if len(found) == 1 and isinstance(post := found[0][0], dict) and "title" in post:
            # Its image, and what became of it, are told by many more fields.
            post = {k: v for k, v in node.items() if k not in ("body", "link_id")} | post
            return [(post, node)]
        return found if row is node else [(record, node) for record, _ in found]

    def _reader(self, node: Record) -> RowReader:
        if reader := self._readers.get(frozenset(node)):
            return reader
        names = [name for name in node if name != "comments" or isinstance(node[name], str)]
        return self._new_reader(names, [node], from_members)

    def _new_reader(self, names: list[str], samples: Sequence[Row], pick: Any) -> RowReader:
        if len(self._readers) >= _MOST_SHAPES:
            self._readers.popitem()
        columns = Columns(names, samples, self._chosen, self._needed)
        reader = RowReader(
            Layout(
                columns,
                texts_only=self.texts_only,
                is_table=pick is from_cells,
                may_guess=not self._has_texts,
            ),
            pick,
            self.skipped,
        )
        self._has_texts |= bool(columns.ranked("body", "comment", ""))
        self._readers[frozenset(samples[0])] = reader
        return reader
