"""ConvoKit's Reddit corpora: utterances as posts and comments, with titles from beside them."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from hackles.schemas.errors import HacklesError
from hackles.streams.reddit.saved.permalinks import permalink_parts

_KEPT = ("title", "subreddit", "stickied")


def is_utterance(value: Any) -> bool:
    has_text = type(value) is dict and "text" in value and "id" in value
    return has_text and ("conversation_id" in value or "root" in value)


class Corpus:
    """`conversations` is read when first needed, and may be too large for memory."""

    def __init__(self, conversations: Iterable[tuple[Any, Any]]) -> None:
        self._conversations = conversations
        self._db: sqlite3.Connection | None = None

    def record(self, utterance: dict[str, Any]) -> dict[str, Any]:
        """Older corpora say `user`, `root` and `reply-to`."""
        meta, id_ = _object(utterance.get("meta")), utterance.get("id")
        root = utterance.get("conversation_id") or utterance.get("root")
        parent = utterance.get("reply_to") or utterance.get("reply-to")
        place = permalink_parts(meta.get("permalink"))
        # In some corpora a conversation starts at a top-level comment, and not at the post.
        thread = place[1] if place else root
        record = meta | {
            "id": id_,
            "author": utterance.get("speaker") or utterance.get("user"),
            "created_utc": utterance.get("timestamp"),
            "subreddit": meta.get("subreddit")
            or (place[0] if place else self._about(root).get("subreddit")),
        }
        if id_ == thread and not parent and not meta.get("top_level_comment"):
            return {"title": "", "selftext": utterance["text"]} | self._about(root) | record
        return record | {"link_id": thread, "parent_id": parent, "body": utterance["text"]}

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _about(self, conversation: object) -> dict[str, Any]:
        query = "SELECT meta FROM conversations WHERE id = ?"
        found = (self._db or self._load()).execute(query, (ascii(conversation),)).fetchone()
        return json.loads(found[0]) if found else {}

    def _load(self) -> sqlite3.Connection:
        self._db = sqlite3.connect("")
        rows = ((ascii(id_), json.dumps(_kept(about))) for id_, about in self._conversations)
        try:
            self._db.execute("CREATE TABLE conversations (id PRIMARY KEY, meta) WITHOUT ROWID")
            self._db.executemany("INSERT OR IGNORE INTO conversations VALUES (?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise HacklesError(f"Cannot hold the titles in TMPDIR: {error}.") from None
        return self._db


def _kept(about: object) -> dict[str, Any]:
    """Newer corpora wrap it in `meta`."""
    meta = _object(_object(about).get("meta", about))
    return {name: meta[name] for name in _KEPT if meta.get(name) is not None}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
