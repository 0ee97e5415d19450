"""What a replay needs in order to make its results independent of the order of its input."""

from collections.abc import Collection
from typing import Any

from hackles.schemas.records import Checkpoint
from hackles.storage.rewrites import Rewriter
from hackles.storage.sql import LIVE, VALUES


class ReplayedRows(Rewriter):
    def span(self, checkpoint: Checkpoint) -> tuple[int, int]:
        """The first and last time of its entries. In a cluster, the cursor names the replay."""
        sql = """
            SELECT min(at), max(at) FROM journal WHERE shard IN (
                SELECT shard FROM checkpoints
                WHERE shard = {shard:String} OR (cursor != '' AND cursor = {cursor:String})
            )"""
        first, last = self._query(sql, shard=checkpoint.shard, cursor=checkpoint.cursor)[0]
        return first, last

    def stamps(self, model: str, start: int, end: int, bucket: int) -> list[Any]:
        """By subreddit and `bucket` seconds: each baseline that its entries bear."""
        return self._query(
            f"""
            SELECT DISTINCT subreddit, intDiv(at, {{bucket:UInt32}}) AS period,
                usual_anger, anger_spread, usual_topic
            FROM journal FINAL
            WHERE at BETWEEN {{start:UInt32}} AND {{end:UInt32}} AND NOT ({LIVE})
                AND emotion_model = {{model:String}}
            ORDER BY period""",
            model=model,
            start=start,
            end=end,
            bucket=bucket,
        )

    def threads_in(self, periods: Collection[tuple[str, int]], bucket: int) -> list[str]:
        """Those that were only replayed, and have an entry in one of these subreddits' periods."""
        sql = f"""
            SELECT DISTINCT thread_id FROM journal
            WHERE concat(subreddit, ' ', toString(intDiv(at, {{bucket:UInt32}}))) IN {VALUES}
                AND thread_id NOT IN (SELECT thread_id FROM journal WHERE {LIVE})"""
        keys = (f"{subreddit} {period}" for subreddit, period in periods)
        return sorted({thread_id for (thread_id,) in self._query_each(sql, keys, bucket=bucket)})

    def withdraw_alerts(self, thread_ids: Collection[str]) -> None:
        """Deletes their replayed alerts, and the course of those fights."""
        sql = f"SELECT incident_id FROM alerts FINAL WHERE NOT live AND thread_id IN {VALUES}"
        ids = [id_ for (id_,) in self._query_each(sql, thread_ids)]
        self._delete(("fight_updates", "alerts"), "incident_id", ids)
