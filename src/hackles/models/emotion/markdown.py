"""What a comment's author wrote, less what they quoted, pasted or linked.

Every pattern takes time in proportion to the text: the repeats that can fail are bounded.
"""

import html
import re

_ENTITY = re.compile(r"&#?\w{1,32};")
_FENCED_CODE = re.compile(r"^ {0,3}(```|~~~)[^`\n]*$.*?(?:^ {0,3}\1|\Z)", re.M | re.S)
_INDENTED_CODE = re.compile(r"(?:\A\n?|\n[ \t]*\n)(?:(?: {4}|\t)(?![ \t]*[-*+] ).*\n*)+")
_INLINE_CODE = re.compile(r"(?<![\w`])(`{1,3})[^`]{1,1000}\1")
# Only marked lines count: a reply typed straight under a quotation is still the author's.
# `>!` opens a spoiler, and `>:(` and `>_<` are faces.
_QUOTED_LINE = re.compile(r"^ {0,3}>(?!![^\n]*!<|:\(|[._][<>]).*", re.M)
_QUOTATION = re.compile(r'(?<!\w)(?:"[^"\n]{1,1000}"|[“„«][^“”„«»\n]{1,1000}[”“»])')
_LINK = re.compile(r"\[([^\[\]\n]{0,1000})\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)")
_URL = re.compile(r"(?:https?://|www\.)\S+", re.I)
_MARKS = re.compile(r"\*+|~~|>!|!<|[\\^\u200b\0]")
_ANY = re.compile(r"[`~\t>\"“„«\[&*\\^\u200b\0\r]|://|[wW]\.| {4}")
SHORTEST_QUOTATION = 3  # words; fewer are scare quotes, which carry the author's own tone


def own_words(body: str) -> str:
    if _ANY.search(body):
        body = _ENTITY.sub(lambda entity: html.unescape(entity[0]), body).replace("\r\n", "\n")
        for pattern in (_FENCED_CODE, _INDENTED_CODE, _QUOTED_LINE):
            body = pattern.sub("\n", body)
        body = _URL.sub(" ", _LINK.sub(r"\1", _INLINE_CODE.sub(" ", body)))
        body = _MARKS.sub("", _QUOTATION.sub(_unless_quotation, body))
    return " ".join(body.split())


def _unless_quotation(match: re.Match[str]) -> str:
    return " " if len(match[0][1:-1].split()) >= SHORTEST_QUOTATION else match[0]
