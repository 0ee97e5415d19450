"""A loopback stand-in for Discord, Slack and any webhook."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SECRET = "a test-only secret of some length"


class Posted(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)


class Chat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accepted, self.refused, self.status = [], [], 200
        self.unblocked = threading.Event()  # a post to /slow waits for it
        self.settings = {
            "HACKLES_WEBHOOK": f"{self.url}/hook-token",
            "HACKLES_WEBHOOK_SECRET": SECRET,
            "HACKLES_SEND_SHARED_ANGER": "true",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = (
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
            self.server.status,
        )
        if self.path == "/slow":
            self.server.unblocked.wait(5)
        posts = self.server.accepted if status == 200 else self.server.refused
        posts.append(Posted(self.path, dict(self.headers), body, time.time()))
        self.send_response(status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
