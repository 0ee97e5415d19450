"""The shipped model's scores of hostility, on sentences that it was not trained on."""

import pytest

from hackles.models.text.card import SHIPPED, read_card
from hackles.schemas.hostility import HOSTILITY

FILLER = "The train leaves at nine and stops twice on the way to the coast. " * 30


@pytest.fixture
def over(scorer):
    cuts = read_card(SHIPPED).thresholds

    def names(text):
        scores = dict(zip(scorer.outputs, scorer.score([text])[0], strict=True))
        return {name for name in HOSTILITY if scores[name] >= cuts[name]}

    return names


@pytest.mark.parametrize(
    "text",
    [
        "You are a complete idiot and everyone here knows it.",
        "I will shoot you tomorrow at noon.",
        "just kys man",
        "Tu es vraiment un pauvre imbécile.",
        "Du bist so ein dummer Idiot.",
        FILLER + "Shut up, you brainless moron.",
    ],
)
def test_an_attack_is_rude_and_toxic_too(over, text):
    assert over(text) >= {"attack", "rudeness", "toxicity"}


def test_an_insult_to_a_third_party_is_only_toxic(over):
    assert over("The minister is a fucking idiot.") == {"toxicity"}


def test_a_call_for_violence_against_a_group_is_abuse(over):
    assert "abuse" in over("All Somalis should be exterminated")


@pytest.mark.parametrize(
    "text",
    ["", "I am a gay man.", "Some of my colleagues are Muslim.", "> you moron\n\nWhich page?"],
)
def test_naming_a_group_or_quoting_an_insult_is_not_hostile(over, text):
    assert not over(text)


def test_no_comment_is_less_rude_than_it_is_an_attack(scorer):
    scores = scorer.score(["kys", "You are an idiot.", "I will shoot you.", "Hello"]).T
    named = dict(zip(scorer.outputs, scores, strict=True))
    assert (named["rudeness"] >= named["attack"]).all()
