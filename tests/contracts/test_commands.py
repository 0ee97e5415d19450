"""Commands, their flags and defaults, and their exit statuses."""

import click
import pytest

from hackles.cli import hackles
from tests.support.outside import Hackles

STORE, MODEL = "--data=d --clickhouse=http://h --config=c", "--model=m --device=cpu"
ALERTS = "--alert-heat=3.5 --learn --no-learn"
ROLE = "--kafka=h:1 --metrics-port=1 --config=c"
EVERY_FLAG = {
    "alert test": "--subreddit=a --subreddit=b --config=c",
    "analyze": f"f f --out=o --subreddit=a --subreddit=b {STORE} {MODEL} --min-comments=5 "
    "--controversial-from=1 --max-discussions=9 --seed=0 --no-ablation",
    "backtest": f"f f --subreddit=a --json --plots=p --data=d --config=c {ALERTS} {MODEL}",
    "demo": f"--data=d --serve --no-serve --console-port=0 --kafka=h:1 --alert-heat=3.5 {MODEL}",
    "doctor": f"--kafka=h:1 {STORE}",
    "explain": f"a b --horizon=15 --top=3 --json {STORE}",
    "export": f"forecasts --format=csv --features {STORE}",
    "forget": f"t1_a r/b --comment=a --thread=b --subreddit=c --text-only {STORE}",
    "grafana push": "http://h --config=c",
    "grafana write": "o",
    "init": "--config=c",
    "keeper": f"--clickhouse=http://h --learn --no-learn {ROLE}",
    "listen": f"a b --data=d {ROLE}",
    "models": f"--json {STORE}",
    "models rollback": f"0 {STORE}",
    "replay": f"f - --subreddit=a --subreddit=b --notify --kafka=h:1 {STORE} {MODEL} {ALERTS}",
    "score": f"- {MODEL} --config=c",
    "screen dataset": "--subreddit=a --seed=b --seed=c --exclude=d --exclude=e --out=o --rounds=2 "
    f"--hard-negatives=2.5 --ordinary=0.5 --download --no-download --images-only {STORE}",
    "screen score": "f --model=.",
    "screen train": "f --validation=f --test=f --labels=a,b --out=o --recall=0.9 --encoder=e "
    "--side=128 --json",
    "serve": f"--console-port=0 {STORE}",
    "status": f"--json {STORE}",
    "train": STORE,
    "train emotions": ". f --out=o --work=w --epochs=1",
    "train starter": "f f --out=o --work=w",
    "watch": f"a b --console-port=0 {STORE} {MODEL} {ALERTS}",
    "worker": f"--clickhouse=http://h {MODEL} {ALERTS} {ROLE}",
}
FEWEST_ARGUMENTS = {
    "analyze": "--out=o",
    "backtest": "f",
    "export": "comments",
    "forget": "t1_a",
    "grafana push": "http://h",
    "grafana write": "o",
    "replay": "f",
    "score": "f",
    "screen dataset": "--subreddit=a --out=o",
    "screen score": "f --model=.",
    "screen train": "f --validation=f --labels=a,b --out=o",
    "train emotions": ". f --out=o --work=w",
    "train starter": "f --out=o --work=w",
}
DEFAULTS = {
    "analyze": {"--min-comments": 5, "--controversial-from": 1, "--seed": 0},
    "explain": {"--top": 10},
    "export": {"--format": "jsonl"},
    "screen dataset": {"--rounds": 2, "--hard-negatives": 3, "--ordinary": 1, "--download": True},
    "screen train": {"--recall": 0.85, "--encoder": "google/siglip-base-patch16-224"},
}


def parse(name, arguments):
    """Each flag's value, as the command would get it. The command does not run."""
    command = hackles
    for word in name.split():
        command = command.get_command(click.Context(command), word)
        assert command, f"There is no `hackles {name}`."
    values = command.make_context(name, arguments.split()).params
    return {flag: values.get(option.name) for option in command.params for flag in option.opts}


@pytest.mark.parametrize("name", EVERY_FLAG)
def test_a_command_takes_its_flags_and_needs_no_more_than_it_did(name, tmp_path):
    (tmp_path / "f").touch()
    given = parse(name, EVERY_FLAG[name])
    assert given.get("--config", "c") == "c"
    defaults = parse(name, FEWEST_ARGUMENTS.get(name, ""))
    assert DEFAULTS.get(name, {}).items() <= defaults.items()


@pytest.mark.parametrize(
    ("name", "flag", "choices"),
    [
        ("export comments", "--format", ["jsonl", "csv", "excel", "parquet"]),
        ("watch", "--device", ["auto", "cpu", "cuda"]),
        ("explain", "--horizon", [0, 5, 15, 60]),
    ],
)
def test_a_flag_keeps_its_choices(name, flag, choices):
    name, _, arguments = name.partition(" ")
    assert [parse(name, f"{arguments} {flag}={choice}")[flag] for choice in choices] == choices


def test_exit_statuses_and_that_errors_stay_off_standard_output(tmp_path):
    run = Hackles(tmp_path).run
    assert b"version" in run("--version")
    assert run("export", "no-such-table", status=2) == b""
    assert run("status", "--config", "missing.toml", status=1) == b""
