"""Files to read, and what they give."""

import io
import zipfile
from functools import partial
from pathlib import Path

from hackles.schemas.slices import Slice
from hackles.streams.files.dumps import read_events
from hackles.streams.reddit.parsing import to_label
from hackles.streams.reddit.saved.dumps import new_reading
from tests.support.records import HASH


def only(*subreddits, **columns):
    return new_reading(Slice(subreddits), columns)


def read(data, subreddits=(), reading=None):
    if isinstance(data, str | bytes):
        Path("file").write_bytes(data.encode() if isinstance(data, str) else data)
        data = "file"
    reading = reading or only(*subreddits)
    return list(read_events(str(data), HASH, reading, partial(to_label, delay=60)))


def listing(*children):
    return {"kind": "Listing", "data": {"after": None, "children": children}}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()
