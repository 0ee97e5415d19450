"""A post's tags, with the spellings that are made up to evade a filter undone."""

import unicodedata

import disarm
import regex

LONGEST_TAG = 40
_LATIN = regex.compile(r"\p{Latin}")
_LETTER = regex.compile(r"\p{L}")
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]")
_LINK = regex.compile(r"https?://\S+")
# Unicode's table of confusables leaves out digits and signs, which only a reader confuses.
_SIGNS = str.maketrans("0123456789@$!|+€£¡¢§", "oizeasgtbgasiltelics")
_WORD = regex.compile(r"(?:[\p{L}\p{M}\p{N}@$€£¢§]|[!|+¡]+(?=[\p{L}\p{N}@$]))+")
_NUMBER = regex.compile(r"[$€£]?\d+(?:st|nd|rd|th|[ap]m|[gkmsx])?|\p{L}{3,}\d\d+", regex.I)
# Scripts without spaces are cut into pieces later; each emoji is a tag by itself.
_TAG = regex.compile(r"[\p{L}\p{M}\p{N}]+|\p{Extended_Pictographic}")


def fold(text: str) -> str:
    """The text with look-alike characters replaced by the Latin letters that they stand for.

    Numbers stay, and so do the words of a text that really is in another script.
    """
    text = _LINK.sub(" ", _UNSEEN.sub("", unicodedata.normalize("NFKC", text)))
    latin = 3 * len(_LATIN.findall(text)) >= len(_LETTER.findall(text))
    return " ".join(_unmasked(w) if latin or _LATIN.search(w) else w for w in text.split())


def tags_of(title: str, flair: str = "") -> list[str]:
    """The words, hashtags and emoji of a flair and a title, folded, in lower case, each once."""
    found = _TAG.findall(f"{fold(flair)} {fold(title)}".lower())
    return list(dict.fromkeys(tag[:LONGEST_TAG] for tag in found))


def skeleton(tag: str) -> str:
    """What is left of a tag when all that could be mistaken for each other are the same."""
    return regex.sub(r"(.)\1{2,}", r"\1\1", tag.translate(_SIGNS).replace("l", "i"))


def _unmasked(word: str) -> str:
    signed = _WORD.sub(lambda run: _in_letters(run[0]), word)
    return disarm.strip_obfuscation(signed)


def _in_letters(run: str) -> str:
    if not _LETTER.search(run) or _NUMBER.fullmatch(run):
        return run
    letters = run.translate(_SIGNS)
    return letters.upper() if run.isupper() else letters
