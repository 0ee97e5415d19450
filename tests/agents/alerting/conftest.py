import pytest

from hackles.agents.alerting import thresholds
from tests.support.hostility import give_scores
from tests.support.team import Team


@pytest.fixture
def team(new_store, reader, monkeypatch):
    give_scores(monkeypatch)
    monkeypatch.setattr(thresholds, "FRESH_SECONDS", 0)
    return lambda **settings: Team(new_store(), reader, **settings)
