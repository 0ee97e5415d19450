"""Reading stores back."""

from hackles.storage.access import reading
from hackles.storage.folder import Folder
from hackles.storage.reports import read_report
from tests.support.records import TABLES


def rows(store, name, /, **parameters):
    return [row for block in read_report(store.client, name, **parameters) for row in block.rows()]


def everything(store):
    return {name: rows(store, name) for name in TABLES}


def exported(folder, names=TABLES):
    with reading(Folder(folder), None, "export") as read:
        return {name: [row for block in read(name) for row in block.rows()] for name in names}
