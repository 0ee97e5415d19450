"""The demo's input: a synthetic day of Reddit."""

from hackles.clock import SYSTEM_CLOCK
from hackles.streams.reddit.synthetic import write_day


def synthetic_dump(folder: str, ends_now: bool) -> str:
    """Writes it in this folder, and returns its path."""
    path = f"{folder}/synthetic.ndjson"
    write_day(path, end=SYSTEM_CLOCK.now() if ends_now else None)
    return path
