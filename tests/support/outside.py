"""Hackles as a user's program meets it: a process and HTTP. This imports nothing of Hackles's."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import requests

from tests.support.waiting import eventually

TOKEN = "a-test-only-push-token"
ANGRY = "You are a disgusting idiot and I hate you."
CALM = ["Thanks, that is a lovely idea.", "What time does it open?", "Merci beaucoup ! 😀"]
HISTORY_START = 1_700_000_000


def thread(name, start, bodies, subreddit="Testing", **comment_fields):
    """A synthetic post, and a comment a second under it; every other one is a reply."""
    common = {"subreddit": subreddit, "created_utc": start}
    records = [common | {"id": name, "author": "synthetic_op", "title": f"About {name}"}]
    for n, body in enumerate(bodies):
        parent = f"t1_{name}c{n - 1}" if n % 2 else f"t3_{name}"
        place = {"id": f"{name}c{n}", "link_id": f"t3_{name}", "parent_id": parent}
        said = {"author": f"synthetic_{n % 3}", "body": body, "created_utc": start + 1 + n}
        records.append(common | place | said | comment_fields)
    return records


def history(threads):
    """For a replay: calm threads with one flagged comment, a quarrel, and one bad record."""
    records = []
    for n in range(threads):
        bodies = [*CALM, ANGRY, "[deleted]", CALM[n % 3]]
        records += thread(f"old{n}", HISTORY_START + 600 * n, bodies, controversiality=0)
        records[-3]["controversiality"] = 1
    records += thread("oldrow", HISTORY_START + 600 * threads, [ANGRY] * 16, controversiality=1)
    records += thread("last", HISTORY_START + 3 * 86_400, CALM[:1], "other")
    return [*records, {"id": "bad", "body": "It has no thread."}]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


class Hackles:
    """The command, run in `folder` with these variables and none of the developer's settings."""

    def __init__(self, folder, **variables):
        own = {name: value for name, value in os.environ.items() if not name.startswith("HACKLES_")}
        self.folder, self.variables = folder, {"HACKLES_DATA": str(folder / "store")} | variables
        self._options = {"cwd": folder, "env": own | self.variables}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "hackles", *map(str, arguments)]
        return subprocess.Popen(command, **self._options, **options)

    def run(self, *arguments, input=b"", status=0):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*arguments, **pipes) as process:
            out, errors = process.communicate(input, timeout=300)
        assert process.returncode == status, errors.decode()
        return out

    def lines(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, **options).splitlines()]

    def python(self, program):
        return subprocess.check_output([sys.executable, "-c", program], text=True, **self._options)

    @contextmanager
    def running(self, *arguments):
        log = self.folder / f"{arguments[0]}.log"
        with log.open("wb") as file, self.start(*arguments, stdout=file, stderr=file) as process:
            try:
                yield Running(process, log)
            finally:
                process.terminate()


class Running:
    def __init__(self, process, log):
        self._process, self._log = process, log

    def says(self, pattern):
        def said():
            ended, log = self._process.poll() is not None, self._log.read_text()
            assert re.search(pattern, log) or not ended, log
            return re.findall(pattern, log)

        return eventually(said)[0]

    @property
    def console(self):
        return self.says(r"(?i)console.*?(http://127\.0\.0\.1:\d+)")

    @property
    def push_url(self):
        return self.says(r"Taking pushes.*?(http://127\.0\.0\.1:\d+)")

    def push(self, headers=None, **content):
        headers = {"Authorization": f"Bearer {TOKEN}"} | (headers or {})
        return requests.post(f"{self.push_url}/v1/items", headers=headers, timeout=120, **content)

    def api(self, path, body=None):
        """The console's answer to a GET, or to a POST of `body`."""
        method = "GET" if body is None else "POST"
        reply = requests.request(method, f"{self.console}/api/{path}", json=body, timeout=120)
        assert reply.status_code == 200, reply.text
        return reply.json()
