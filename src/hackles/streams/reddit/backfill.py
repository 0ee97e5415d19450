"""Fetches a whole thread, of which Reddit folds away the deep and the late replies."""

from collections.abc import Iterator
from typing import Any

from hackles.streams.reddit.client import Reddit

MOST_REQUESTS = 20
_MORE_AT_ONCE = 100


def fetch_thread(reddit: Reddit, thread_id: str) -> Iterator[list[dict[str, Any]]]:
    """The records of each request. The first has the post."""
    folded: list[str] = []
    pages = [f"/comments/{thread_id}/"]
    for _ in range(MOST_REQUESTS):
        if pages:
            listings = reddit.get(pages.pop(), limit=500, sort="new")
            nodes = [node for listing in listings for node in listing["data"]["children"]]
        elif folded:
            children, folded = ",".join(folded[:_MORE_AT_ONCE]), folded[_MORE_AT_ONCE:]
            reply = reddit.get(
                "/api/morechildren", link_id=f"t3_{thread_id}", children=children, api_type="json"
            )
            nodes = reply["json"].get("data", {}).get("things", [])
        else:
            return
        records = []
        while nodes:
            node = nodes.pop()
            data = node["data"]
            if node["kind"] != "more":
                records.append(data)
                nodes += data["replies"]["data"]["children"] if data.get("replies") else []
            elif data["children"]:
                folded += data["children"]
            else:  # "continue this thread"
                pages.append(f"/comments/{thread_id}/_/{data['parent_id'].removeprefix('t1_')}")
        yield records
