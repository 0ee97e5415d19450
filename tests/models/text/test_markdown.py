import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.models.text.markdown import own_words
from hackles.models.text.windows import cut


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("> you idiot\n\nI disagree.", "I disagree."),
        (">you idiot\r\n>> and worse\r\nI disagree.", "I disagree."),
        ("&gt; you idiot\n\nok &amp; fine&#x200B;", "ok & fine"),
        ('He wrote "you are an idiot" to me', "He wrote to me"),
        ("Il a dit « tu es bête » hier", "Il a dit hier"),
        ("Er sagte „du bist dumm“ zu mir", "Er sagte zu mir"),
        ('Some "expert" you are, a "real pro"', 'Some "expert" you are, a "real pro"'),
        ('a 5" pipe and then a 6" pipe', 'a 5" pipe and then a 6" pipe'),
        ("run `kill -9 stupid` now", "run now"),
        ("don`t be silly, I can`t", "don`t be silly, I can`t"),
        ("try\n```sh\nkill idiot\n\nhate\n```\nthanks", "try thanks"),
        ("try ```kill idiot``` thanks", "try thanks"),
        ("try\n\n    kill idiot\n\n    hate\n\nthanks", "try thanks"),
        ("- one\n\n    - two", "- one - two"),
        ("see https://example.com/i-hate-you?a=b ok", "see ok"),
        ("see [this page](https://example.com/Hate_(film)) ok", "see this page ok"),
        (">!the butler did it!<", "the butler did it"),
        ("Ewww...disgusting, see www.example.com", "Ewww...disgusting, see"),
        ("a ` b\n\nyou idiot\n\nc ` d", "a ` b you idiot c ` d"),
        (">:( so unfair", ">:( so unfair"),
        ("**so** *very* ~~not~~ ^good, 2 > 1", "so very not good, 2 > 1"),
    ],
)
def test_own_words(body, words):
    assert own_words(body) == words


@given(st.text('ab \n\t>!<`~"“”[]()&#;*\\19'), st.text("ab ,.!?"))
def test_a_quoted_line_never_matters(body, quoted):
    assert own_words(f"> {quoted}\n\nx{body}") == own_words(f"x{body}")


def test_an_absurd_character_reference_is_no_error():
    assert own_words("fine &#" + "9" * 5000 + ";").startswith("fine")


@given(st.lists(st.lists(st.integers(2, 99))), st.integers(1, 9))
def test_windows_cover_everything_evenly(texts, room):
    ids, starts, lengths, counts = cut(texts, room + 2, [0], [1])
    windows = iter([ids[start:][:n].tolist() for start, n in zip(starts, lengths, strict=True)])
    for text, count in zip(texts, counts, strict=True):
        parts = [next(windows) for _ in range(count)]
        assert count == max(1, -(-len(text) // room))
        assert [id for part in parts for id in part[1:-1]] == text
        for first, *words, last in parts:
            assert (first, last) == (0, 1)
            assert len(text) // count <= len(words) <= room
