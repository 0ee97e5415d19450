import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings

from hackles.models.forecast.card import SHIPPED
from hackles.models.forecast.text_features import Heads, TextReader
from hackles.models.text.loading import load_scorer
from hackles.storage.connection import connect_embedded, connect_server
from hackles.storage.journal import Store
from hackles.storage.migrate import migrate
from tests.support.chat import Chat
from tests.support.kafka import Broker
from tests.support.reddit import StandIn
from tests.support.roles import Roles
from tests.support.world import Remembering

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
ROOT = Path(__file__).parent.parent
REAL_SERVER = os.environ.get("HACKLES_TEST_CLICKHOUSE")
REAL_KAFKA = os.environ.get("HACKLES_TEST_KAFKA")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's settings or store."""
    for name in [name for name in os.environ if name.startswith("HACKLES_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HACKLES_DATA", str(tmp_path / "default-store"))
    monkeypatch.setenv("HACKLES_CONSOLE_PORT", "0")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def scorer():
    return load_scorer(device="cpu")


@pytest.fixture(scope="session")
def reader(scorer):
    return Remembering(TextReader(scorer, Heads.load(SHIPPED)))


@pytest.fixture(scope="session")
def http_front(tmp_path_factory):
    command = [sys.executable, "-m", "tests.support.clickhouse", tmp_path_factory.mktemp("server")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """None if HACKLES_TEST_KAFKA names one."""
    if REAL_KAFKA:
        yield None
        return
    if not (shutil.which("java") and shutil.which("mvn")):
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("The cluster's tests need Java 17 and Maven, or a broker in HACKLES_TEST_KAFKA.")
    with closing(Broker(tmp_path_factory.mktemp("kafka"))) as running:
        running.start()
        yield running


@pytest.fixture
def roles(broker, server_url, tmp_path):
    with closing(Roles(REAL_KAFKA or broker.address, server_url, tmp_path)) as cluster:
        yield cluster
        print(cluster.logs())


@pytest.fixture
def server_url(request):
    return f"{REAL_SERVER or request.getfixturevalue('http_front')}/test_{uuid.uuid4().hex}"


@pytest.fixture
def new_store(request, tmp_path):
    """Makes empty stores: embedded ones, or on a server if the test is parametrised so."""
    with ExitStack() as stack:

        def make():
            if getattr(request, "param", "embedded") == "server":
                url = request.getfixturevalue("server_url") + uuid.uuid4().hex
                return Store(stack.enter_context(closing(connect_server(url))))
            client = stack.enter_context(closing(connect_embedded(tmp_path / "db")))
            name = f"test_{uuid.uuid4().hex}"
            client.command(f"CREATE DATABASE {name}")
            client.database = name
            migrate(client)
            return Store(client)

        yield make


@pytest.fixture
def chat():
    server = Chat()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def reddit():
    server = StandIn()
    yield server
    server.shutdown()
    server.server_close()
