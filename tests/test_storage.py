import socket
from contextlib import closing
from urllib.request import urlopen

import pytest

from hackles.cli.results import TABLES
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Gap
from hackles.storage import relay
from hackles.storage.access import writing
from hackles.storage.connection import connect_server
from hackles.storage.folder import Folder, Holder
from hackles.storage.migrate import migrate
from hackles.storage.reports import EXPORTS, read_report
from hackles.storage.store import Store
from tests.support.stores import rows

both_backends = pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)


@both_backends
def test_a_migration_cut_short_runs_again_and_keeps_rows(new_store):
    store = new_store()
    store.add_gaps([Gap("testing", 1, 2)])
    store.client.command("TRUNCATE TABLE migrations")
    store.client.command("DROP TABLE checkpoints")
    migrate(store.client)
    assert store.checkpoints() == []
    assert rows(store, "gaps") == [{"subreddit": "testing", "start": 1, "end": 2}]


def test_a_newer_store_is_refused(new_store):
    client = new_store().client
    client.insert("migrations", [[9999]])
    with pytest.raises(HacklesError, match="newer release"):
        migrate(client)


@both_backends
def test_every_export_of_an_empty_store_names_its_columns(new_store):
    client = new_store().client
    assert set(EXPORTS) == set(TABLES)
    for name in EXPORTS:
        blocks = list(read_report(client, name))
        assert all(column.isidentifier() for column in blocks[0].names)
        assert [row for block in blocks for row in block.rows()] == []


def test_an_outage_is_waited_out(http_front, caplog):
    with closing(connect_server(f"{http_front}/outage")) as client:
        urlopen(f"{http_front}/fail?times=4", b"").close()
        Store(client).add_gaps([Gap("testing", 1, 2)])
        assert len(rows(Store(client), "gaps")) == 1
    assert "trying again" in caplog.text


def test_an_unreachable_server_is_named_without_its_password():
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    with pytest.raises(HacklesError, match=f"127.0.0.1:{port}") as error:
        connect_server(f"http://user:hunter2@127.0.0.1:{port}")
    assert "hunter2" not in str(error.value)


def test_the_holder_answers_only_with_its_token(tmp_path):
    folder = Folder(tmp_path / "store")
    with writing(folder, None, "watch") as store:
        store.add_gaps([Gap("testing", 1, 2)])
        holder = folder.holder()
        assert list(relay.ask(holder, "gaps"))[1].columns == [["testing"], [1], [2]]
        with pytest.raises(HacklesError):
            list(relay.ask(Holder(0, "watch", holder.port, "guess"), "gaps"))


def test_the_folder_is_private_and_the_users_own_files_are_left(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/notes").write_text("mine")
    folder = Folder(tmp_path)
    with writing(folder, None, "watch"):
        assert folder.secret() == folder.secret() != Folder(tmp_path / "other").secret()
        for name in ("db", "tmp", "secret", "holder"):
            assert (tmp_path / f"hackles.{name}").stat().st_mode & 0o077 == 0
    assert (tmp_path / "tmp/notes").read_text() == "mine"
