import re
import socket
from contextlib import closing
from importlib.resources import files
from urllib.request import urlopen

import pytest

from hackles.agents.alerting.store import Incidents
from hackles.app.keeper import Replays
from hackles.app.settings import Settings
from hackles.app.stores import REPORTS, reading, server_store, writing
from hackles.cli.results import TABLES
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Gap
from hackles.schemas.incidents import Message
from hackles.schemas.records import Checkpoint
from hackles.storage import relay
from hackles.storage.connection import connect_server
from hackles.storage.exports import read_report
from hackles.storage.folder import Folder, Holder
from hackles.storage.journal import Store
from hackles.storage.migrate import migrate
from tests.support.hostility import give_scores
from tests.support.records import T0, comment, post, quarrel
from tests.support.stores import everything, rows
from tests.support.world import play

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


def test_a_format_1_store_opens_whole_and_carries_on(new_store, reader, monkeypatch):
    give_scores(monkeypatch)  # that format had no hostility
    source, store = play(new_store(), reader, [post(), *quarrel()]), new_store()
    client, old = store.client, f"{store.client.database}_format_1"
    client.command(f"CREATE DATABASE {old}")
    client.database = old
    script = files("hackles.storage").joinpath("migrations/0001_journal.sql").read_text()
    for statement in filter(str.strip, script.split(";\n")):
        client.command(statement)
    for table in re.findall(r"TABLE IF NOT EXISTS (\w+)", script):
        kept = ", ".join(client.query(f"DESCRIBE {table}").result_columns[0])
        client.command(f"INSERT INTO {table} SELECT {kept} FROM {source.client.database}.{table}")
    client.command("CREATE TABLE migrations ENGINE = TinyLog AS SELECT 1::UInt32 AS version")
    migrate(client)
    (alert,) = rows(source, "alerts")
    assert (alert["kind"], alert["incident_id"]) == ("angry", "t1")
    lacking = {"forecasts": [], "alerts": [alert | {"comment_ids": []}]}
    assert everything(store) == everything(source) | lacking
    play(store, reader, [comment("new", time=T0 + 9000, parent="t1q3")])
    assert [row["horizon"] for row in rows(store, "forecasts") if row["id"] == "new"] == [
        0,
        5,
        15,
        60,
    ]


def test_the_keeper_waits_for_a_partition_that_has_not_come_to_a_replay(new_store):
    store = new_store()
    for partition, clocks in enumerate([[0], []]):
        name = f"hackles.events:{partition}/2/abc"
        store.add_checkpoint(Checkpoint(name, False, 9, T0, "replay-1", finished=True))
        assert Replays(store).clocks() == clocks


def test_a_newer_store_is_refused(new_store):
    client = new_store().client
    client.insert("migrations", [[9999]])
    with pytest.raises(HacklesError, match="newer release"):
        migrate(client)


@both_backends
def test_every_export_of_an_empty_store_names_its_columns(new_store):
    client = new_store().client
    for name in (*TABLES, "forecasts-with-features"):
        blocks = list(read_report(REPORTS, client, name))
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
    with writing(Settings(data=str(folder.path)), "watch") as store:
        store.add_gaps([Gap("testing", 1, 2)])
        holder = folder.holder()
        assert list(relay.ask(holder, "gaps"))[1].columns == [["testing"], [1], [2]]
        with pytest.raises(HacklesError):
            list(relay.ask(Holder(0, "watch", holder.port, "guess"), "gaps"))


def test_the_folder_is_private_and_the_users_own_files_are_left(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/notes").write_text("mine")
    folder = Folder(tmp_path)
    with writing(Settings(data=str(folder.path)), "watch"):
        assert folder.secret() == folder.secret() != Folder(tmp_path / "other").secret()
        for name in ("db", "tmp", "secret", "holder"):
            assert (tmp_path / f"hackles.{name}").stat().st_mode & 0o077 == 0
    assert (tmp_path / "tmp/notes").read_text() == "mine"


@pytest.mark.parametrize("left", [b"", bytes(64)])
def test_an_emptied_secret_is_not_taken_as_the_key(tmp_path, left):
    (tmp_path / "hackles.secret").write_bytes(left)
    secret = Folder(tmp_path).secret()
    assert (len(bytes.fromhex(secret.decode())), Folder(tmp_path).secret()) == (32, secret)


def test_only_an_upgrade_migrates_a_database_that_others_share(server_url):
    settings = Settings(clickhouse=server_url)
    with closing(connect_server(server_url)) as client:
        newest = client.command("SELECT max(version) FROM migrations")
        client.command(f"DELETE FROM migrations WHERE version = {newest}")
        for opened in (reading, writing, server_store):
            with pytest.raises(HacklesError, match="hackles migrate"), opened(settings, "status"):
                pass
        assert client.command("SELECT max(version) FROM migrations") == newest - 1
        with server_store(settings, "migrate"):
            assert client.command("SELECT max(version) FROM migrations") == newest


def test_no_two_migrations_share_a_number():
    scripts = files("hackles.storage").joinpath("migrations").iterdir()
    numbers = sorted(int(script.name[:4]) for script in scripts if script.is_file())
    assert numbers == list(range(1, len(numbers) + 1))


def test_the_titles_of_older_messages_become_fields(new_store):
    store, link = Incidents(new_store().client), "https://www.reddit.com/r/a/comments/t1/_/c1/"
    texts = ["“A title”\n\nWhy", f"Held:\n\nHeat 4.0: A title: two\n{link}\n\n"]
    store.add_messages([Message(text, "alert", "a", 1, "", text, ["t1"]) for text in texts])
    script = files("hackles.storage").joinpath("migrations/0013_edits.sql").read_text()
    for statement in 2 * [part for part in script.split(";\n") if "TABLE messages" in part]:
        store.client.command(statement)
    assert {message.text for message in store.messages(0, 1)} == {
        "“Thread t1”\n\nWhy",
        f"Held:\n\nHeat 4.0: Thread t1\n{link}\n\n",
    }
