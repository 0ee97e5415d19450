"""What the loopback stand-ins for Lemmy and Discourse share.

They hold the records of `tests.support.records`, as the stand-in for Reddit does, and show them as
their own API would. A test changes an item by changing its record: `body` with `edited`, `deleted`,
`removed`, `locked` or `controversiality`.
"""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.comments, self.posts, self.requests = [], {}, []
        self.faults = []  # for the next requests: a status, or (status, body, headers); 0 hangs up
        self.private = set()
        self.replies = []  # the path, query and body of each that went well
        self.host = f"127.0.0.1:{self.server_port}"
        self.url, self.settings = f"http://{self.host}", {}
        self._numbers = {}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def publish(self, records):
        for record in records:
            self.number("item", record["id"])
            if "title" in record:
                self.posts[record["id"]] = record
            else:
                self.comments.append(record)

    def number(self, kind, name):
        """Each kind is numbered from 1, in order of first mention."""
        numbers = self._numbers.setdefault(kind, {})
        return numbers.setdefault(name, len(numbers) + 1)

    def answer(self, path, query, headers):
        """The status and the body."""
        raise NotImplementedError

    def close(self):
        self.shutdown()
        self.server_close()


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def thread_of(comment):
    return comment["link_id"].removeprefix("t3_")


def parent_of(comment):
    return comment["parent_id"][3:] if comment["parent_id"].startswith("t1_") else None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        query = {k: v if k.endswith("[]") else v[0] for k, v in parse_qs(url.query).items()}
        site.requests.append((url.path, self.headers["User-Agent"]))
        if not site.faults:
            status, body = site.answer(url.path, query, self.headers)
            site.replies += [(url.path, query, body)] * (status == 200)
            self.reply(status, body, {})
        elif fault := site.faults.pop(0):
            self.reply(
                *fault if isinstance(fault, tuple) else (fault, "not what was asked for", {})
            )

    def reply(self, status, content, headers):
        body = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
