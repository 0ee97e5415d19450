"""Fetches a thread that was under way before Hackles saw it."""

import logging
from typing import Any

from hackles.streams.reddit.client import OutageError, Reddit, UnavailableError

log = logging.getLogger(__name__)
MOST_REQUESTS = 20
_MORE_AT_ONCE = 100


def fetch_thread(reddit: Reddit, thread_id: str) -> list[dict[str, Any]]:
    """The post and its comments, as far as `MOST_REQUESTS` reach and Reddit still shows them."""
    records: dict[str, dict[str, Any]] = {}
    folded: list[str] = []
    pages = [f"/comments/{thread_id}/"]
    for _ in range(MOST_REQUESTS):
        try:
            if pages:
                listings = reddit.get_once(pages.pop(), limit=500, sort="new")
                nodes = [node for listing in listings for node in listing["data"]["children"]]
            elif folded:
                children, folded = ",".join(folded[:_MORE_AT_ONCE]), folded[_MORE_AT_ONCE:]
                reply = reddit.get_once(
                    "/api/morechildren",
                    link_id=f"t3_{thread_id}",
                    children=children,
                    api_type="json",
                )
                nodes = reply["json"].get("data", {}).get("things", [])
            else:
                break
        except (UnavailableError, OutageError) as error:
            log.warning("Going on without some of a thread's earlier comments. %s", error)
            break
        while nodes:
            node = nodes.pop()
            data = node["data"]
            if node["kind"] != "more":
                records[f"{node['kind']}_{data.get('id')}"] = data
                nodes += data["replies"]["data"]["children"] if data.get("replies") else []
            elif data["children"]:
                folded += data["children"]
            else:  # "continue this thread"
                pages.append(f"/comments/{thread_id}/_/{data['parent_id'].removeprefix('t1_')}")
    return list(records.values())
