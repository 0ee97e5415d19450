import io
import json
from pathlib import Path

import pandas as pd
import pytest

from hackles.app.score import ScoreRequest, score_file
from hackles.models.text.loading import load_scorer
from hackles.schemas.errors import HacklesError
from tests.support.records import ANGRY, CALM, comment, ndjson, post


@pytest.fixture(scope="module")
def scorer():
    return load_scorer(None, "cpu")


@pytest.fixture
def score(scorer):
    def run(data, form="jsonl", keep=False, **columns):
        Path("in").write_bytes(data.encode() if isinstance(data, str) else data)
        score_file(ScoreRequest("in", columns, form, keep), scorer, out := io.BytesIO(), print)
        if form == "jsonl":
            return [json.loads(line) for line in out.getvalue().splitlines()]
        out.seek(0)
        return pd.read_parquet(out) if form == "parquet" else out.read().decode()

    return run


@pytest.mark.parametrize(
    ("data", "ids"),
    [
        (f'Kind,Content\nComment,"{CALM}"\nComment,"{ANGRY}"\n', [2, 3]),
        (f'n;Avis\n1;"{CALM}"\n2;"{ANGRY}"\n', [2, 3]),
        (f"text\n{CALM}\n{ANGRY}\n", [2, 3]),
        (f"Well, thanks\n\n{ANGRY}", [1, 3]),
        (json.dumps([CALM, ANGRY]), [1, 2]),
        (ndjson([{"review": CALM}, {"review": ANGRY}]), [1, 2]),
        (pd.DataFrame({"Comment ID": ["a", "b"], "tweet": [CALM, ANGRY]}).to_parquet(), ["a", "b"]),
        (json.dumps(post() | {"comments": [comment(body=CALM), {"text": ANGRY}]}), ["c1", "t1_2"]),
    ],
    ids=range(8),
)
def test_any_table_with_a_text(score, data, ids):
    rows = score(data)
    assert [(row["id"], row["anger"] > 0.5) for row in rows] == [(ids[0], False), (ids[1], True)]


def test_two_texts_need_a_choice(score):
    data = f'title,selftext\n"{ANGRY}","{CALM}"\n'
    with pytest.raises(HacklesError, match="--column body=title or --column body=selftext"):
        score(data)
    assert score(data, body="title")[0]["anger"] > 0.5
    with pytest.raises(HacklesError, match="no column `titel`"):
        score(data, body="titel")


def test_a_record_that_lacks_the_others_text_is_not_scored_by_another_field(score, capsys):
    assert len(score(ndjson([{"text": CALM}, {"mood": "very angry"}, {"id": "no body"}]))) == 1
    assert "in:3: `body` is missing" in capsys.readouterr().out


def test_kept_columns_stay_as_they_were(score):
    data = f'Votes,Code,=anger,anger,Text\n-3,007,=1+1,x,"{ANGRY}"\n,8,,y,\n'
    head, first, second = score(data, "csv", keep=True).splitlines()
    assert head.startswith("id,Votes,Code,'=anger,input_anger,Text,")
    assert first.startswith("2,-3,007,'=1+1,x,")
    assert second.rstrip(",") == "3,,8,,y"


def test_parquet_keeps_its_types(score):
    frame = pd.DataFrame({"id": ["a", "b"], "body": [ANGRY, None], "ok": [True, False]})
    frame = frame.assign(votes=[1, -2], at=pd.to_datetime([0, 5], unit="s", utc=True))
    scored = score(frame.to_parquet(), "parquet", keep=True)
    assert (
        scored[list(frame)].drop(columns="body").to_dict() == frame.drop(columns="body").to_dict()
    )
    assert scored["anger"].isna().tolist() == [False, True]


def test_a_column_that_only_later_records_have_is_kept(score):
    data = ndjson([{"body": CALM}, {"body": CALM, "tags": ["a"], "odd": "\ud800"}])
    assert score(data, "parquet", keep=True)["tags"][1] == '["a"]'
    assert score(data, keep=True)[1]["tags"] == ["a"]
