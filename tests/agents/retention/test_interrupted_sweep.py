"""An erasure that is cut short after every one of its rewrites."""

from contextlib import suppress

import pytest

from hackles.agents.retention.store import Erasures
from tests.support.erasure import NOW, live
from tests.support.records import comment, post, quarrel
from tests.support.stores import everything

TABLES = "SELECT name FROM system.tables WHERE database = currentDatabase() AND name != 'erasures'"


class CrashError(Exception):
    pass


def sweep_one_rewrite_at_a_time(store):
    """Gives the number of crashes."""
    command = store.client.command

    def crash_after_a_rewrite(sql, *rest, **more):
        answer = command(sql.replace("mutations_sync = 0", "mutations_sync = 2"), *rest, **more)
        if "mutations_sync" in sql:
            raise CrashError
        return answer

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store.client, "command", crash_after_a_rewrite)
        for crashes in range(100):
            with suppress(CrashError):
                Erasures(store.client).sweep()
                return crashes
    pytest.fail("The sweep makes no progress.")


def holding(store, text):
    """The tables with this text in any column."""
    tables = [name for (name,) in store.client.query(TABLES).result_rows]
    found = "SELECT count() FROM {} WHERE position(toString(tuple(*)), '{}')"
    return {table for table in tables if store.client.command(found.format(table, text))}


@pytest.mark.parametrize(
    ("name", "whole", "mark"),
    [("thread/t1", True, "t1q"), ("comment/t1q3", True, "t1q3"), ("thread/t1", False, "airline")],
)
def test_it_ends_as_one_that_was_not(new_store, reader, name, whole, mark):
    records = [post(time=NOW - 60), *quarrel(time=NOW - 50), comment("kept", "t2", NOW)]
    clean, crashed = new_store(), new_store()
    for store in (clean, crashed):
        live(store, reader, records)
        Erasures(store.client).forget(name, whole)
    assert holding(crashed, mark)
    Erasures(clean.client).sweep()
    assert sweep_one_rewrite_at_a_time(crashed) >= 2
    assert holding(crashed, mark) == set()
    assert everything(crashed) == everything(clean)
