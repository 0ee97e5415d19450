"""Reading stores back."""

from hackles.app.settings import Settings
from hackles.app.stores import REPORTS, reading
from hackles.schemas import tables
from hackles.storage.exports import read_report
from tests.support.records import TABLES


def rows(store, name, /, **parameters):
    return tables.rows(read_report(REPORTS, store.client, name, **parameters))


def everything(store):
    return {name: rows(store, name) for name in TABLES}


def exported(folder, names=TABLES):
    with reading(Settings(data=str(folder)), "export") as read:
        return {name: tables.rows(read(name)) for name in names}
