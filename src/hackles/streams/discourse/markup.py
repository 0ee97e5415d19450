"""A Discourse post's text as plain Markdown, in which a quotation is not the author's words."""

import re
from html.parser import HTMLParser

_QUOTE_TAG = re.compile(r"\[(/?)quote(?:=[^\]\n]{0,300})?\]", re.I)
_QUOTED_POST = re.compile(r"\[quote=[^\]\n]{0,200}?post: ?(\d{1,9}), ?topic: ?(\d{1,18})", re.I)
_FRAMES = {"blockquote", "aside"}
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
        self._open: list[str] = []
        self._quotations = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _FRAMES:
            self._open.append(tag)
            self._quotations += tag == "blockquote"
        self._cross(tag)
        if tag == "img" and "emoji" in (dict(attrs).get("class") or ""):
            self.handle_data(dict(attrs).get("title") or "")

    def handle_endtag(self, tag: str) -> None:
        if tag in _FRAMES and self._open:
            self._quotations -= self._open.pop() == "blockquote"
        self._cross(tag)

    def handle_data(self, data: str) -> None:
        if self._open[-1:] != ["aside"]:
            self.parts[-1][0].append(data)

    def _cross(self, tag: str) -> None:
        if tag in _FRAMES or tag in _BLOCKS:
            self.parts.append(([], self._quotations > 0))
