"""A loopback stand-in for Reddit's API, for the real PRAW client.

It can also play a dump as live subreddits:

    python -m tests.support.reddit FILE... --speed 60
"""

import argparse
import html
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

from hackles.streams.decoding import parse_json
from hackles.streams.fields import text_of
from hackles.streams.files.lines import read_lines

REACH = 1000


class StandIn(ThreadingHTTPServer):
    too_fast, has_votes = 429, True

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.comments, self.posts, self.requests = [], {}, []
        self.faults = []  # statuses for the next API requests; 0 drops the connection
        self.token_status = 200
        self.broken = None  # a path that always fails
        self.shown, self.depth = 500, 10  # beyond these, a thread's comments are folded
        self.rate_headers, self.private = {}, set()
        self.modmail, self.mod_log = [], None  # without a log, the account may not read it
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {
            "HACKLES_REDDIT_CLIENT_ID": "id",
            "HACKLES_REDDIT_CLIENT_SECRET": "secret",
            "HACKLES_REDDIT_USERNAME": "synthetic_mod",
            "HACKLES_REDDIT_API_URL": self.url,
            "HACKLES_REDDIT_AUTH_URL": self.url,
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def community(self, name):
        return name

    def id_of(self, record):
        return record["id"]

    def link_to(self, comment):
        thread = f"r/{comment['subreddit']}/comments/{comment['link_id'][3:]}"
        return f"https://www.reddit.com/{thread}/_/{comment['id']}/?context=3"

    def close(self):
        self.shutdown()
        self.server_close()

    def publish(self, records):
        for record in records:
            if "title" in record:
                self.posts[record["id"]] = record
            else:
                self.comments.append(record)

    def play(self, records, speed):
        """Publish a dump's records with their gaps divided by `speed`, as if posted now."""
        records = sorted(records, key=lambda record: float(record["created_utc"]))
        start, first = time.time(), float(records[0]["created_utc"])
        for record in records:
            due = start + (float(record["created_utc"]) - first) / speed
            time.sleep(max(0, due - time.time()))
            text = "title" if "title" in record else "body"
            self.publish([record | {"created_utc": due, text: text_of(record, text, escaped=True)}])

    def listing(self, subreddits, query):
        shown = set(subreddits.split("+")) - self.private
        comments = [c for c in reversed(self.comments) if c["subreddit"].lower() in shown]
        names = [f"t1_{comment['id']}" for comment in comments[:REACH]]
        after = query.get("after")
        first = 0 if not after else names.index(after) + 1 if after in names else len(names)
        end = min(first + min(int(query.get("limit", 25)), 100), len(names))
        page = [thing(self.titled(comment), query) for comment in comments[first:end]]
        return listing(page, names[end - 1] if end < len(names) else None)

    def titled(self, comment):
        post = self.posts.get(comment["link_id"][3:])
        return {"link_title": post["title"]} | comment if post else comment

    def thread(self, thread_id, focus, query):
        comments = [c for c in self.comments if c["link_id"] == f"t3_{thread_id}"]

        def branch(comment, depth):
            name = f"t1_{comment['id']}"
            replies = [c for c in comments if c["parent_id"] == name]
            below = [branch(c, depth + 1) for c in replies] if depth < self.depth else [more(name)]
            return thing(comment | {"replies": listing(below) if replies else ""}, query)

        top = [c for c in comments if c["parent_id"] == f"t3_{thread_id}"]
        top = [c for c in comments if c["id"] == focus] if focus else top
        listed_records = [branch(comment, 1) for comment in top[: self.shown]]
        if folded := [comment["id"] for comment in top[self.shown :]]:
            listed_records.append(more(f"t3_{thread_id}", folded))
        return [listing([thing(self.posts[thread_id], query)]), listing(listed_records)]

    def info(self, query):
        """Only here do the votes show."""
        names, listed_records = set(query["id"].split(",")[:100]), []
        for comment in self.comments:
            if f"t1_{comment['id']}" in names:
                listed_records.append(thing(comment, query))
                listed_records[-1]["data"]["controversiality"] = comment.get("controversiality", 0)
        listed_records += [
            thing(post, query) for id, post in self.posts.items() if f"t3_{id}" in names
        ]
        return listing(listed_records)

    def more_children(self, query):
        names, listed_records = {f"t1_{id}" for id in query["children"].split(",")}, []
        for comment in self.comments:
            if f"t1_{comment['id']}" in names or comment["parent_id"] in names:
                names.add(f"t1_{comment['id']}")
                listed_records.append(thing(comment, query))
        return {"json": {"errors": [], "data": {"things": listed_records}}}


def thing(record, query):
    kind, text = ("t3", "title") if "title" in record else ("t1", "body")
    data = {"name": f"{kind}_{record['id']}", "edited": False} | record
    data |= {"created_utc": float(record["created_utc"]), "score": 1, "controversiality": 0}
    if query.get("raw_json") != "1":
        data[text] = html.escape(data[text], quote=False)
    return {"kind": kind, "data": {"replies": ""} | data if kind == "t1" else data}


def more(parent, children=()):
    return {"kind": "more", "data": {"parent_id": parent, "children": list(children)}}


def listing(children, after=None):
    return {"kind": "Listing", "data": {"children": children, "after": after, "before": None}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path.startswith("/api/compose/"):
            if self.headers["Authorization"] != "bearer password":
                return self.reply(200, {"json": {"errors": [["USER_REQUIRED", "", None]]}})
            self.server.modmail.append(form)
            return self.reply(200, {"json": {"errors": []}})
        token = {
            "access_token": form["grant_type"],
            "expires_in": 3600,
            "scope": "*",
            "token_type": "bearer",
        }
        return self.reply(self.server.token_status, token)

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        server.requests.append((url.path, self.headers["User-Agent"]))
        if server.faults:
            if status := server.faults.pop(0):
                self.reply(status, "not what was asked for")
        elif url.path == server.broken:
            self.reply(500, {"error": 500})
        elif match := re.fullmatch(r"/r/([\w+]+)/comments/?", url.path):
            self.reply(403 if match[1] in server.private else 200, server.listing(match[1], query))
        elif match := re.fullmatch(r"/r/(\w+)/new/", url.path):
            posts = [p for p in server.posts.values() if p["subreddit"].lower() == match[1]]
            self.reply(200, listing([thing(post, query) for post in posts[::-1]]))
        elif url.path.endswith("/about/log/"):
            entries = [{"kind": "modaction", "data": entry} for entry in server.mod_log or ()]
            self.reply(403 if server.mod_log is None else 200, listing(entries))
        elif url.path == "/api/info/":
            self.reply(200, server.info(query))
        elif url.path.rstrip("/") == "/api/morechildren":
            self.reply(200, server.more_children(query))
        elif (match := re.fullmatch(r"/comments/(\w+)/(?:_/(\w+))?", url.path)) and match[
            1
        ] in server.posts:
            self.reply(200, server.thread(match[1], match[2], query))
        else:
            self.reply(404, {"error": 404})

    def reply(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        headers |= {"Retry-After": 7} if status == 429 else {}
        for name, value in (headers | self.server.rate_headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play dumps as live subreddits.")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--speed", type=float, default=60)
    parser.add_argument("--port", type=int, default=0)
    arguments = parser.parse_args()
    stand_in = StandIn(arguments.port)
    print("export", *(f"{name}={value}" for name, value in stand_in.settings.items()), flush=True)
    lines = chain.from_iterable(chain.from_iterable(map(read_lines, arguments.files)))
    stand_in.play([parse_json(line) for _, line in lines], arguments.speed)
    threading.Event().wait()
