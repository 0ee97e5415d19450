"""`hackles analyze`, and that the notebook API agrees with it."""

import csv
import json
import re

from hackles import research
from hackles.models.text.card import other_scores
from tests.support.records import ANGRY, CALM, comment, dump, run
from tests.support.world import world


def test_the_command_on_files_and_on_their_store_and_the_notebook_agree(tmp_path):
    records = world(days=3, flagged=lambda body: 0.4 if body == ANGRY else 0.02)
    path = dump(tmp_path / "in", records)
    run("analyze", path, "--out", "first", "--data", "store")
    results = json.loads((tmp_path / "first/results.json").read_text())
    assert results["emotion_gap"]["testing"]["anger"] > 0.4
    sets = [*"abcdefghijklm", *["m+hostility"] * bool(other_scores()), "hackles"]
    assert list(results["auc"]["testing"]) == sets
    assert results["auc"]["testing"]["m"] > results["auc"]["testing"]["i"] + 0.15
    report = (tmp_path / "first/report.html").read_text()
    assert (
        report.count('on-phone"><svg') + report.count('class="map"')
        == len(list((tmp_path / "first/figures").iterdir()))
        >= 6
    )
    assert not re.search(r'(src|href)="(?!#)', report)
    with (tmp_path / "first/tables/ablation.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 2 * len(sets)

    other = [comment(f"o{n}", "elsewhere", subreddit="other") for n in range(9)]
    loaded = research.load_dump(dump(tmp_path / "more", other), data="store")
    assert (len(loaded), set(loaded["body"])) == (9, {CALM})
    _, err = run("analyze", path, "--out", "second", "--data", "store", "--no-ablation")
    again = json.loads((tmp_path / "second/results.json").read_text())
    assert ("Stored 0 comments" in err, again["auc"]) == (True, {})
    assert again["intervals"]["emotional_impact"] == results["intervals"]["emotional_impact"]
    stored = research.load_store("store", subreddits=["r/Testing"])
    assert (
        research.emotion_gap(stored).loc["testing"].to_dict() == results["emotion_gap"]["testing"]
    )
    assert research.emotional_impact(stored).shape == (1, 10 + len(other_scores()))
