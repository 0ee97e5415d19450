"""A loopback stand-in for a Discourse forum, as someone who is not staff sees it."""

import html
import re

from tests.support.sites import Site, iso, parent_of, thread_of

MISSING = 404, {"errors": ["Not found."], "error_type": "not_found"}
LATEST, CHUNK = 50, 20


class Discourse(Site):
    too_fast = 429, {"error_type": "rate_limit"}, {"Retry-After": "7"}
    has_votes = False

    def __init__(self):
        super().__init__()
        self.key = None  # with one, the forum is private
        self.parents = {}

    def publish(self, records):
        for record in records:
            super().publish([record])
            self.place(record)

    def community(self, name):
        return f"{self.url}/c/{name}/{self.number('category', name)}"

    def place(self, record):
        """Its topic, and its number there."""
        thread = record["id"] if "title" in record else thread_of(record)
        return self.number("topic", thread), self.number(f"in {thread}", record["id"])

    def id_of(self, record):
        topic, number = self.place(record)
        return f"t{topic}{f'.{number}' * (number > 1)}@{self.host}"

    def link_to(self, comment):
        return "{}/t/{}/{}".format(self.url, *self.place(comment))

    def shown(self):
        records = [*self.posts.values(), *self.comments]
        kept = (r for r in records if not r.get("removed") and r["subreddit"] not in self.private)
        return sorted(kept, key=lambda record: self.number("item", record["id"]))

    def answer(self, path, query, headers):
        if self.key != headers["Api-Key"]:
            return 403, {"errors": ["You need to be logged in."], "error_type": "not_logged_in"}
        if path == "/posts.json":
            before = int(query.get("before", 10**9))
            older = [r for r in self.shown() if self.number("item", r["id"]) < before]
            return 200, {"latest_posts": [self.latest(r) for r in older[::-1][:LATEST]]}
        categories = list(
            map(self.category, self._numbers.get("category", {}).keys() - self.private)
        )
        if path == "/site.json":
            return 200, {"categories": categories}
        for category in (one for one in categories if path == f"/c/{one['id']}/show.json"):
            return 200, {"category": category}
        if found := re.fullmatch(r"/t/(\d+)(/posts)?\.json", path):
            records = [r for r in self.shown() if self.place(r)[0] == int(found[1])]
            if records and "title" in records[0]:
                return 200, self.topic(records, query, more=found[2])
        return MISSING

    def category(self, name):
        parent = self.parents.get(name)
        above = {"parent_category_id": self.number("category", parent)} if parent else {}
        return {"id": self.number("category", name), "slug": name} | above

    def topic(self, records, query, more):
        first, ids = records[0], [self.number("item", record["id"]) for record in records]
        wanted = list(map(int, query["post_ids[]"])) if more else ids[:CHUNK]
        posts = [self.post(r) for r, id_ in zip(records, ids, strict=True) if id_ in wanted]
        for post in posts if "include_raw" not in query else ():
            del post["raw"]
        if more:
            return {"id": self.place(first)[0], "post_stream": {"posts": posts}}
        return {
            "id": self.place(first)[0],
            "post_stream": {"posts": posts, "stream": ids},
            "title": first["title"],
            "category_id": self.number("category", first["subreddit"]),
            "user_id": posts[0]["user_id"],
            "closed": bool(first.get("locked")),
        }

    def latest(self, record):
        first = record if "title" in record else self.posts[thread_of(record)]
        category = self.number("category", record["subreddit"])
        return self.post(record) | {"topic_title": first["title"], "category_id": category}

    def post(self, record):
        (topic, number), deleted = self.place(record), bool(record.get("deleted"))
        parent = "body" in record and parent_of(record)
        raw = "(post deleted by author)" if deleted else record.get("body", "")
        return {
            "id": self.number("item", record["id"]),
            "topic_id": topic,
            "post_number": number,
            "reply_to_post_number": self.number(f"in {thread_of(record)}", parent)
            if parent
            else None,
            "post_type": 1,
            "created_at": iso(record["created_utc"]),
            "updated_at": iso(record.get("edited") or record["created_utc"]),
            "version": 1 + bool(record.get("edited")),
            "user_id": -2
            if record["author"].endswith("_bot")
            else self.number("user", record["author"]),
            "staff": bool(record.get("distinguished")),
            "raw": raw,
            "cooked": f"<p>{html.escape(raw)}</p>",
            "hidden": False,
            "user_deleted": deleted,
        }
