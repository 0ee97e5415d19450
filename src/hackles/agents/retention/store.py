"""Erases texts, and forgets rows, down to the files on disk."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import astuple, replace

from hackles.schemas.erasure import AUTHOR, COMMENT, EDITED, POST, SUBREDDIT, THREAD, Erasure, named
from hackles.storage import sql
from hackles.storage.journal import Store
from hackles.storage.rewrites import Rewriter
from hackles.storage.sql import LIVE, VALUES
from hackles.threads.thread import MODELLED, count_thread

SETTLE_SECONDS = 60
"""An erasure is carried out again for this long, since a shard may have had a batch in hand."""
_BLANK = """UPDATE text = if(state = 'present', '', text), selftext = '', image = '',
    expires = 0, erased = true"""
_ANONYMOUS = "toInt64(CRC32(id))"
_UNLIST = f"""UPDATE comment_ids = arrayFilter(id -> NOT has({VALUES}, id), comment_ids),
    attack_ids = arrayFilter(id -> NOT has({VALUES}, id), attack_ids)"""
_SCREENING = ("cases", "screenings", "verdicts", "fates")
_BY_ITEM = ("early_updates", "texts", "revisions", "journal")
"""These have rows of posts too, and a post may have the same id as a comment."""
_BY_COMMENT = ("forecasts", "labels", "snapshots", *_BY_ITEM)
_BY_THREAD = ("alerts", "fight_updates", "actions", "thread_summaries", *_BY_COMMENT)
_BY_SUBREDDIT = ("gaps", "polls", "accuracy", "online_states", "dead_letters")
_COLUMNS = {
    COMMENT: f"{sql.COMMENT} AND id",
    POST: f"{sql.POST} AND thread_id",
    THREAD: "thread_id",
}
"""What selects the rows of the item that an erasure names."""
_EXPIRED = "expires BETWEEN 1 AND {now:UInt32}"
_FROM_A_FEED = "(subreddit != '' OR match(source, '^(push|.*:[0-9]+/[0-9]+):'))"
_SWEPT = "(SELECT max(sequence) FROM erasures WHERE NOT whole AND name = '')"


class Erasures(Rewriter):
    def order(self, erasures: Sequence[Erasure]) -> None:
        """They queue behind all earlier orders, whatever the clock says."""
        if erasures:
            sequence = max(self.clock.nanoseconds() // 10**6, self.last_sequence() + 1)
            rows = [(*astuple(one), self.clock.now(), sequence) for one in erasures]
            self._insert("erasures", (*Erasure.__struct_fields__, "at", "sequence"), rows)

    def last_sequence(self) -> int:
        return int(self._query("SELECT max(sequence) FROM erasures")[0][0])

    def times(self, names: Iterable[str]) -> dict[tuple[str, bool], int]:
        """When each erasure of these was ordered, by its name and whether it is whole."""
        sql = f"SELECT name, whole, max(at) FROM erasures WHERE name IN {VALUES} GROUP BY ALL"
        return {(name, whole): at for name, whole, at in self._query_each(sql, names)}

    def forgotten_since(self, sequence: int) -> set[tuple[str, str, int]]:
        """The name, thread and sequence number of each."""
        sql = "SELECT name, thread_id, sequence FROM erasures WHERE whole AND sequence >= {n:Int64}"
        return set(self._query(sql, n=sequence))

    def forget(self, name: str, whole: bool) -> tuple[int, int]:
        """Orders it, and returns how many comments and posts it finds. `sweep` does the work."""
        start = next(start for start in (COMMENT, THREAD, SUBREDDIT) if name.startswith(start))
        where = _COLUMNS.get(start, sql.KEY)
        key = name.removeprefix(start)
        found = self._query(
            f"SELECT thread_id, countIf({sql.COMMENT}), countIf({sql.POST}) FROM journal FINAL "
            f"WHERE {where} = {{key:String}} GROUP BY thread_id",
            key=key,
        )
        threads = [thread_id for thread_id, *_ in found]
        erasures = [Erasure(name, whole, "" if start == SUBREDDIT else next(iter(threads), ""))]
        if start == SUBREDDIT:
            judged = f"SELECT thread_id FROM verdicts WHERE {sql.KEY} = {{key:String}}"
            threads += (thread_id for (thread_id,) in self._query(judged, key=key))  # if retired
            erasures += (Erasure(THREAD + one, whole, one) for one in threads)
        self.order(erasures)
        return sum(row[1] for row in found), sum(row[2] for row in found)

    def sweep(self) -> None:
        """Erases the texts that have expired, and carries out the erasures that are owed."""
        settled = 1000 * (self.clock.now() - SETTLE_SECONDS)
        owed = self._query(
            f"SELECT name, whole, thread_id, sequence FROM erasures WHERE sequence > {_SWEPT}"
        )
        self._rewrite("texts", _BLANK, _EXPIRED)
        self._rewrite("cases", "DELETE", _EXPIRED)
        if owed:
            self._blank([Erasure(*row[:3]) for row in owed if not row[1]])
            self._forget([Erasure(*row[:3]) for row in owed if row[1]])
            self._rewritten |= {"texts", "cases"}  # a merge may have replaced an edited text
        self._drop_old_parts()
        if done := max((row[3] for row in owed if row[3] <= settled), default=0):
            self._insert("erasures", ("name", "at", "sequence"), [("", done // 1000, done)])

    def expire_by(self, latest: int) -> None:
        """For the texts that were stored while the clock was ahead."""
        later = "expires > {latest:UInt32}"
        self._rewrite("texts", "UPDATE expires = {latest:UInt32}", later, latest=latest)
        self._rewrite("cases", "DELETE", later, latest=latest)  # their expiry is part of their key

    def retire(self, before: int) -> None:
        """Drops the live threads that have been quiet since this time, and the logs of then."""
        old = self._query(
            f"""
            SELECT thread_id, thread_id IN (SELECT thread_id FROM verdicts), min(at)
            FROM journal GROUP BY thread_id
            HAVING min({LIVE}) AND max(greatest(at, backfilled_at)) < {{before:UInt32}}
                AND thread_id NOT IN (
                    SELECT thread_id FROM texts WHERE expires = 0 AND NOT erased
                )""",
            before=before,
        )
        self._delete(_SCREENING, "thread_id", [thread for thread, judged, _ in old if not judged])
        self._drop_threads([thread for thread, *_ in old])
        for table, where in {
            "messages": "stored_at",
            "gaps": "end",
            "polls": "at",
            "jobs": "at",
            "dead_letters": f"{_FROM_A_FEED} AND stored_at",
            "erasures": f"startsWith(name, '{EDITED}') AND at",  # the others must outlast any file
        }.items():
            self._rewrite(table, "DELETE", f"{where} < {{before:UInt32}}", before=before)
        unowed = (
            "SELECT message_id FROM deliveries WHERE message_id NOT IN (SELECT id FROM messages)"
        )
        self._delete(["deliveries"], "message_id", [id_ for (id_,) in self._query(unowed)])
        self._rewrite("early_updates", "DELETE", "stored_at + 86400 < {now:UInt32}")
        if old:
            self._retire_states(min(at for *_, at in old), before)
        self._drop_old_parts()

    def _retire_states(self, since: int, before: int) -> None:
        """Each subreddit's last state before then stays, and so does any behind a forecast."""
        unused = self._query(
            """
            SELECT concat(subreddit, '/', toString(at)) FROM online_states
            WHERE at >= {since:UInt32} AND at < {before:UInt32}
                AND (subreddit, at) NOT IN (SELECT subreddit, online_at FROM forecasts)
                AND (starter, subreddit, at) NOT IN (
                    SELECT starter, subreddit, max(at) FROM online_states
                    WHERE at < {before:UInt32} GROUP BY ALL
                )""",
            since=since,
            before=before,
        )
        self._delete(
            ["online_states"], "concat(subreddit, '/', toString(at))", [k for (k,) in unused]
        )

    def _blank(self, erasures: list[Erasure]) -> None:
        posts, threads = named(erasures, POST), named(erasures, THREAD)
        self._delete(["cases"], "thread_id", posts + threads)
        for start, column in _COLUMNS.items():
            chosen, ids = f"{column} IN {VALUES} AND", named(erasures, start)
            self._each(
                "texts", f"{_BLANK}, flair = ''", f"{chosen} (NOT erased OR flair != '')", ids
            )
            self._each(
                "journal",
                f"UPDATE author = {_ANONYMOUS}",
                f"{chosen} author != {_ANONYMOUS}",
                ids + named(erasures, AUTHOR + start),
            )
            self._drop_replaced_texts(column, named(erasures, EDITED + start))
        self._drop_replaced_titles(named(erasures, EDITED + POST))

    def _drop_replaced_texts(self, column: str, ids: list[str]) -> None:
        """Until a merge, an edited item's earlier rows are on disk, though no query shows them."""
        version = "concat(thread_id, ' ', toString(kind), ' ', id, ' ', toString(revision))"
        rows = self._query_each(
            f"""SELECT {version} FROM (
                SELECT DISTINCT thread_id, kind, id, revision FROM texts WHERE {column} IN {VALUES}
            ) ORDER BY revision DESC LIMIT 1, 1000000 BY thread_id, kind, id""",
            ids,
        )
        self._delete(["texts"], version, [row[0] for row in rows])

    def _drop_replaced_titles(self, posts: list[str]) -> None:
        """A screened post's case has its own copy."""
        chosen = f"thread_id IN {VALUES}"
        rows = self._query_each(
            f"""SELECT thread_id FROM cases WHERE {chosen} AND title != '' AND (thread_id, title)
            NOT IN (SELECT thread_id, text FROM texts FINAL WHERE {sql.POST} AND {chosen})""",
            posts,
        )
        change = "UPDATE title = '', tags = [], weights = []"
        self._each("cases", change, chosen, [thread_id for (thread_id,) in rows])

    def _forget(self, erasures: list[Erasure]) -> None:
        threads, comments = named(erasures, THREAD), named(erasures, COMMENT)
        alone = f"kind != 'digest' AND thread_ids[1] IN {VALUES}"
        self._each("messages", "DELETE", alone, threads)
        self._delete(_SCREENING, "thread_id", threads)
        self._drop_threads(threads)

        for table in ("inputs", *_BY_COMMENT):
            kind = f"{sql.COMMENT} AND " * (table in _BY_ITEM)
            self._delete([table], f"{kind}id", comments)
        self._delete(["actions"], "comment_id", comments)
        unlink = "UPDATE comment_id = '', link = thread_link"
        self._each("alerts", unlink, f"comment_id IN {VALUES}", comments)
        for table in ("alerts", "fight_updates"):
            self._each(table, _UNLIST, f"hasAny(comment_ids, {VALUES})", comments)
        for thread_id in {one.thread_id for one in erasures if one.name.startswith(COMMENT)}:
            self._recount(thread_id)

        subreddits = named(erasures, SUBREDDIT)
        self._delete(_BY_SUBREDDIT, sql.KEY, subreddits)
        for subreddit in subreddits:  # its new threads' rows stay
            ordered = self.times([SUBREDDIT + subreddit])[SUBREDDIT + subreddit, True]
            for table, column in (("labels", "created_utc"), ("messages", "stored_at")):
                where = f"{sql.KEY} = {{name:String}} AND {column} <= {ordered}"
                self._rewrite(table, "DELETE", where, name=subreddit)

    def _drop_threads(self, thread_ids: Collection[str]) -> None:
        """The tables by which rows are found go last, so that a kill leaves no orphan."""
        sql = f"SELECT DISTINCT id FROM snapshots WHERE thread_id IN {VALUES}"
        self._delete(["inputs"], "id", [id_ for (id_,) in self._query_each(sql, thread_ids)])
        self._delete(_BY_THREAD, "thread_id", thread_ids)

    def _recount(self, thread_id: str) -> None:
        """A summary of more entries would stand against later ones, so it is replaced."""
        mine, kept = "thread_id = {thread:String}", ", ".join(MODELLED)
        ((_, entries),) = Store(self.client, self.clock).entries([thread_id])
        rows = self._query(
            f"SELECT {kept} FROM thread_summaries FINAL WHERE {mine}", thread=thread_id
        )
        before = dict(zip(MODELLED, rows[0], strict=True)) if rows else {}
        summaries = [replace(count_thread(entries), **before)] if entries else []
        # First, or a kill after the rewrite would lose the thread's heat and incidents.
        self._add("thread_summaries", summaries)
        longer = f"{mine} AND entries > {len(entries)}"
        self._rewrite("thread_summaries", "DELETE", longer, thread=thread_id)
        self._add("thread_summaries", summaries)  # a merge may have dropped it for the longer one
