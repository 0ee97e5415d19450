"""A Discourse post's text as plain Markdown, in which a quotation is not the author's words."""

import re
from html.parser import HTMLParser

_QUOTE_TAG = re.compile(r"\[(/?)quote(?:=[^\]\n]{0,300})?\]", re.I)
_QUOTED_POST = re.compile(r"\[quote=[^\]\n]{0,200}?post: ?(\d{1,9}), ?topic: ?(\d{1,18})", re.I)
_BLOCKS = {"p", "div", "li", "pre", "tr", "h1", "h2", "h3", "h4", "h5", "h6"}


def from_raw(raw: str) -> str:
    """The tag goes, with the user name in it. One that is never closed quotes nothing.

    >>> from_raw('[quote="someone, post:3, topic:9"]\\nYou fool\\n[/quote]\\nPlease stop.')
    '> You fool\\n\\nPlease stop.'
    """
    pieces = _QUOTE_TAG.split(raw)
    texts, opened = pieces[::2], []
    steps = [0] * (len(texts) + 1)
    for number, closing in enumerate(pieces[1::2], 1):
        if not closing:
            opened.append(number)
        elif opened:
            steps[opened.pop()], steps[number] = 1, -1
    parts, depth = [], 0
    for text, step in zip(texts, steps, strict=False):
        depth += step
        parts.append((text, depth > 0))
    return _joined(parts) if len(parts) > 1 else raw


def quoted_post(raw: str, topic: int) -> int:
    """The number of the first post of this topic that it quotes, or 0."""
    return next((int(n) for n, of in _QUOTED_POST.findall(raw) if int(of) == topic), 0)


def from_cooked(html: str) -> str:
    """For replies that hold only the HTML."""
    reader = _CookedReader()
    reader.feed(html)
    reader.close()
    return _joined([("".join(texts), quoted) for texts, quoted in reader.parts])


def _joined(parts: list[tuple[str, bool]]) -> str:
    kept = ((text.strip(), quoted) for text, quoted in parts if text.strip())
    return "\n\n".join(re.sub("(?m)^", "> ", text) if quoted else text for text, quoted in kept)


class _CookedReader(HTMLParser):
    """An `aside` is a quotation under its author's name, or a link's preview."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[list[str], bool]] = [([], False)]
        self._depths = {"blockquote": 0, "aside": 0}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._cross(tag, 1)
        if tag == "img" and "emoji" in (dict(attrs).get("class") or ""):
            self.handle_data(dict(attrs).get("title") or "")

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, -1)

    def handle_data(self, data: str) -> None:
        if self._depths["aside"] <= self._depths["blockquote"]:
            self.parts[-1][0].append(data)

    def _cross(self, tag: str, step: int) -> None:
        if tag in self._depths:
            self._depths[tag] = max(0, self._depths[tag] + step)
        if tag in self._depths or tag in _BLOCKS:
            self.parts.append(([], self._depths["blockquote"] > 0))
