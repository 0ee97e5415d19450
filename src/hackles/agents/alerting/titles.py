"""A stored message names a thread in place of its title, which is filled in when it is read.

So a title is stored once, and no message can keep it past its erasure.
"""

import re
from collections.abc import Mapping

from hackles.formatting import plain

LONGEST_TITLE = 140
_FIELD = re.compile(r"\{title:([^{}\s]*):(\d+)\}")
_LOOK_ALIKES = str.maketrans("@<>[]*_~`|\\#^&", "＠‹›［］∗＿∼ˋ∣∖＃ˆ＆")
_LINKING = re.compile(r"(?<=\w)\.(?=[^\W\d]{2})|(?<=[:/])/|(?<=\b[uUrR])/")


def defused(text: str, longest: int = LONGEST_TITLE) -> str:
    """Users' text, unable to ping, format or link in any chat service."""
    text = plain(text, longest).translate(_LOOK_ALIKES)
    return _LINKING.sub(lambda mark: "․" if mark[0] == "." else "∕", text)


def title_field(thread_id: str, longest: int = LONGEST_TITLE) -> str:
    return f"{{title:{thread_id}:{longest}}}"


def with_titles(template: str, titles: Mapping[str, str]) -> str:
    """`titles` are by thread."""
    return _FIELD.sub(
        lambda field: defused(titles.get(field[1], ""), int(field[2])) or f"Thread {field[1]}",
        template,
    )
