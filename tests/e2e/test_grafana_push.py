"""`hackles grafana push`, against a stand-in for Grafana."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.grafana import BOARDS
from tests.support.records import run


@pytest.fixture
def grafana():
    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200 if "hackles" in server.folders else 404)

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/grafana/api/folders":
                self.reply(412 if body["uid"] in server.folders else 200)
                server.folders.add(body["uid"])
            elif server.provisioned:
                self.reply(400, b'{"message": "Cannot save provisioned dashboard"}')
            elif self.path == "/grafana/api/dashboards/db":
                known = body["dashboard"]["uid"] in server.saved and not body["overwrite"]
                server.saved[body["dashboard"]["uid"]] = body["dashboard"]
                self.reply(200 if body["folderUid"] in server.folders and not known else 412)

        def reply(self, status, body=b""):
            self.send_response(status if self.headers["Authorization"] == "Bearer right" else 401)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.folders, server.saved, server.provisioned = set(), {}, False
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_push_installs_them_again_and_again(grafana):
    url = f"http://127.0.0.1:{grafana.server_port}/grafana/"
    _, err = run("grafana", "push", url.replace("//", "//me:hunter2@"), status=1)
    assert ("refused access" in err, "hunter2" in err) == (True, False)
    for _ in range(2):
        out, _ = run("grafana", "push", url, env={"HACKLES_GRAFANA_TOKEN": "right"})
    assert grafana.saved == BOARDS
    assert f"{url}d/hackles-tone" in out.decode()


def test_push_says_how_to_update_provisioned_dashboards(grafana):
    grafana.provisioned, url = True, f"http://127.0.0.1:{grafana.server_port}/grafana/"
    _, err = run("grafana", "push", url, env={"HACKLES_GRAFANA_TOKEN": "right"}, status=1)
    assert "hackles grafana write" in err
