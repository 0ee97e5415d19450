"""A loopback stand-in for Reddit's media hosts, with the ways in which a host can misbehave."""

import gzip
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from hackles.app.screening import open_downloader
from hackles.app.settings import Settings
from hackles.schemas.incidents import Scope
from hackles.schemas.records import Checkpoint
from hackles.screening import job
from hackles.screening.model.model import Screen
from hackles.screening.store import Screenings
from tests.support.drawings import title, train_model
from tests.support.records import batches, post
from tests.support.stores import rows
from tests.support.world import open_shard


def add_posts(store, reader, records, live=True):
    shard = open_shard(store, reader, Checkpoint(uuid.uuid4().hex, live=live))
    shard.process(*batches(records, len(records)))


class Media(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.answers, self.asked = {}, Counter()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, name, body=b"", status=200, headers=None, pause=0.0):
        """Gives its address. With a `pause`, the whole reply comes a byte at a time."""
        self.answers[f"/{name}"] = status, headers or {"Content-Length": len(body)}, body, pause
        return f"{self.origin}/{name}"

    def redirect(self, name, to):
        return self.add(name, status=302, headers={"Location": to})

    def compressed(self, name, body):
        return self.add(name, gzip.compress(body), headers={"Content-Encoding": "gzip"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked[self.path] += 1
        status, headers, body, pause = self.server.answers.get(self.path, (404, {}, b"", 0))
        lines = [f"HTTP/1.0 {status} Answer", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        reply = "\r\n".join(lines).encode() + body
        step = 1 if pause else len(reply)
        with suppress(ConnectionError):
            for start in range(0, len(reply), step):
                self.wfile.write(reply[start : start + step])
                time.sleep(pause)

    def log_message(self, *_):
        pass


@cache
def small_model(base):
    """Trained once for all tests."""
    return train_model(base / "small-screen")


load = cache(Screen.load)


def image_post(id_, address, topic="market", **more):
    return post(id_, int(time.time()), title(topic), url=address, **more)


def screen_all(store, model, media, **more):
    """A new screener each time, as after a restart."""
    settings = Settings(screen_model=str(model), screen_hosts=[media.origin], **more)
    parts = settings.policies(), Scope(), open_downloader(settings, ["testing"]), settings.learn
    one = job.Screener(Screenings(store.client), {str(model): load(model)}, *parts)
    while one.run():
        pass
    return {row["id"]: row for row in rows(store, "screenings")}
