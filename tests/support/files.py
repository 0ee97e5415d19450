"""Files to read, and what they give."""

import io
import zipfile
from functools import partial
from pathlib import Path

from hackles.streams.files.dumps import read_dump
from hackles.streams.reddit.parsing import to_label
from tests.support.records import HASH


def read(data, subreddits=()):
    if isinstance(data, str | bytes):
        Path("file").write_bytes(data.encode() if isinstance(data, str) else data)
        data = "file"
    return list(read_dump(str(data), HASH, subreddits, partial(to_label, delay=60)))


def listing(*children):
    return {"kind": "Listing", "data": {"after": None, "children": children}}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()
