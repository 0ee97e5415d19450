"""A loopback stand-in for a Lemmy 0.19 or 1.0 server, as an anonymous reader sees it."""

from tests.support.sites import Site, iso, parent_of, thread_of

MISSING = 404, {"error": "unknown", "message": "Record not found"}


class Lemmy(Site):
    too_fast = 400, {"error": "rate_limit_error"}, {}
    has_votes = True

    def __init__(self, version="0.19.20"):
        super().__init__()
        self.version, self.downvotes = version, True
        self.old = version.startswith("0.")
        self.at = "" if self.old else "_at"

    def community(self, name):
        self.number("community", name)
        return f"{self.url}/c/{name}"

    def id_of(self, record):
        return f"{'p' if 'title' in record else 'c'}{self.number('item', record['id'])}@{self.host}"

    def link_to(self, comment):
        return f"{self.url}/comment/{self.number('item', comment['id'])}"

    def answer(self, path, query, headers):
        if path == "/nodeinfo/2.1":
            return 200, {"software": {"name": "lemmy", "version": self.version}}
        name = path.removeprefix("/api/v3/" if self.old else "/api/v4/").replace("/", "_")
        closed = {str(self.number("community", name)) for name in self.private}
        if query.get("name") in self.private or {query.get("community_id")} & closed:
            return MISSING
        body = getattr(self, f"get_{name}", lambda _: None)(query)
        return (200, body) if body else MISSING

    def get_site(self, query):
        off = {"comment_downvotes": "all" if self.downvotes else "disable"}
        return {
            "site_view": {"local_site": {"enable_downvotes": self.downvotes} if self.old else off}
        }

    def get_community(self, query):
        return {"community_view": {"community": self.group(query.get("name", "testing"))}}

    def get_post(self, query):
        posts = self.chosen(self.posts.values(), {"post_id": query["id"]})
        return next(({"post_view": self.post_view(p)} for p in posts if is_up(p)), None)

    def get_post_list(self, query):
        posts = filter(is_up, self.chosen(self.posts.values(), query))
        return self.page("posts", list(posts), self.post_view, query)

    def get_comment_list(self, query):
        return self.page("comments", self.chosen(self.comments, query), self.comment_view, query)

    def get_modlog(self, query):
        posts, comments = (
            self.chosen(items, query) for items in (self.posts.values(), self.comments)
        )
        logs = [
            ("locked_posts", "mod_lock_post", "locked", "post", posts),
            ("removed_posts", "mod_remove_post", "removed", "post", posts),
            ("removed_comments", "mod_remove_comment", "removed", "comment", comments),
        ]
        reply = {listed: [] for listed, *_ in logs} if self.old else {"items": []}
        for listed, kind, done, about, records in logs:
            for record in (one for one in records if one.get(done)):
                item, when = getattr(self, about)(record), iso(record["created_utc"] + 1)
                if self.old:
                    reply[listed].append({kind: {done: True, "when_": when}, about: item})
                else:
                    action = {"kind": kind, "is_revert": False, "published_at": when}
                    reply["items"].append({"modlog": action, f"target_{about}": item})
        return reply

    def chosen(self, records, query):
        def numbers(record):
            thread = record["id"] if "title" in record else thread_of(record)
            return {
                "community_id": str(self.number("community", record["subreddit"])),
                "post_id": str(self.number("item", thread)),
            }

        found = [r for r in records if all(query.get(k, v) == v for k, v in numbers(r).items())]
        return sorted(found, key=lambda record: record["created_utc"])[::-1]

    def page(self, name, records, view, query):
        size = int(query["limit"])
        start = (
            size * (int(query.get("page", 1)) - 1) if self.old else int(query.get("page_cursor", 0))
        )
        views = list(map(view, records[start : start + size]))
        more = {"next_page": str(start + size)} if start + size < len(records) else {}
        return {name: views} if self.old else {"items": views} | more

    def group(self, name):
        address = {"actor_id" if self.old else "ap_id": self.community(name)}
        return {"id": self.number("community", name), "name": name, "local": True} | address

    def item(self, record):
        edited = {f"updated{self.at}": iso(record["edited"])} if record.get("edited") else {}
        return edited | {
            "id": self.number("item", record["id"]),
            "creator_id": self.number("person", record["author"]),
            f"published{self.at}": iso(record["created_utc"]),
            "deleted": bool(record.get("deleted")),
            "removed": bool(record.get("removed")),
        }

    def post(self, record):
        link = {"url": record["url"]} if "url" in record else {}
        return (
            self.item(record)
            | link
            | {"name": record["title"], "locked": bool(record.get("locked"))}
        )

    def comment(self, record):
        path, by_id = (
            [record["id"]],
            {c["id"]: c for c in self.comments} if parent_of(record) else {},
        )
        while parent := parent_of(by_id.get(path[0], {"parent_id": ""})):
            path.insert(0, parent)
        return self.item(record) | {
            "post_id": self.number("item", thread_of(record)),
            "content": record["body"] if is_up(record) else "",
            "path": ".".join(["0", *(str(self.number("item", id_)) for id_ in path)]),
            "distinguished": bool(record.get("distinguished")),
        }

    def post_view(self, record, post=None):
        return {
            "post": self.post(post or record),
            "community": self.group(record["subreddit"]),
            "creator": {"bot_account": record["author"].endswith("_bot"), "deleted": False},
        }

    def comment_view(self, record):
        votes = {"upvotes": 5, "downvotes": 4 if record.get("controversiality") else 0}
        view = self.post_view(record, self.posts[thread_of(record)]) | {
            "comment": self.comment(record)
        }
        return view | ({"counts": votes} if self.old else {"comment": view["comment"] | votes})


def is_up(record):
    return not (record.get("deleted") or record.get("removed"))
