"""What a comment's author wrote, less what they quoted, pasted or linked.

Every pattern takes time in proportion to the text: the repeats that can fail are bounded.
"""

import html
import re

_ENTITY = re.compile(r"&#?\w{1,32};")
_FENCED_CODE = re.compile(r"^ {0,3}(```|~~~)[^`\n]*$.*?(?:^ {0,3}\1|\Z)", re.M | re.S)
_INDENTED_CODE = re.compile(r"(?:\A\n?|\n[ \t]*\n)(?:(?: {4}|\t)(?![ \t]*[-*+] ).*\n*)+")
_INLINE_CODE = re.compile(r"(?<![\w`])(`{1,3})(?:[^`\n]|\n(?!\n)){1,1000}\1")
# Only marked lines count: a reply typed straight under a quotation is still the author's.
# `>!` opens a spoiler, and `>:(` and `>_<` are faces.
_QUOTED_LINE = re.compile(r"^ {0,3}>(?!![^\n]*!<|:\(|[._][<>]).*", re.M)
_QUOTATION = re.compile(r'(?<!\w)(?:"[^"\n]{1,1000}"|[“„«][^“”„«»\n]{1,1000}[”“»])')
_LINK = re.compile(r"\[([^\[\]\n]{0,1000})\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)")
_URL = re.compile(r"(?:https?://|\bwww\.(?=\w))\S+", re.I)
_MARKS = ("*", "~~", ">!", "!<", "\\", "^", "\u200b", "\0")
SHORTEST_QUOTATION = 3  # words; fewer are scare quotes, which carry the author's own tone


def own_words(body: str) -> str:
    # Most comments need few of these, and `in` is many times quicker than a search.
    if "&" in body:
        body = _ENTITY.sub(lambda entity: html.unescape(entity[0]), body)
    body = body.replace("\r\n", "\n")
    if "```" in body or "~~~" in body:
        body = _FENCED_CODE.sub("\n", body)
    if "    " in body or "\t" in body:
        body = _INDENTED_CODE.sub("\n", body)
    if ">" in body:
        body = _QUOTED_LINE.sub("\n", body)
    if "`" in body:
        body = _INLINE_CODE.sub(" ", body)
    if "](" in body:
        body = _LINK.sub(r"\1", body)
    if "://" in body or "www." in body:
        body = _URL.sub(" ", body)
    if '"' in body or "“" in body or "„" in body or "«" in body:
        body = _QUOTATION.sub(_unless_quotation, body)
    for mark in _MARKS:
        if mark in body:
            body = body.replace(mark, "")
    return " ".join(body.split())


def _unless_quotation(match: re.Match[str]) -> str:
    return " " if len(match[0][1:-1].split()) >= SHORTEST_QUOTATION else match[0]
