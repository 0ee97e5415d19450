"""Every dashboard query on a store of synthetic rows, in which one subreddit has half."""

import argparse
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import seconds, table
from hackles.app.grafana.boards import dashboards
from hackles.models.text.card import SHIPPED, read_card
from hackles.storage.connection import connect_embedded
from tests.support.grafana import expand, queries

START, SPAN = 1_700_000_000, 30 * 86_400


def fill(client, comments: int) -> None:
    """Threads of 50 comments over two hours, evenly through 30 days."""
    threads = comments // 50
    common = f"""
        WITH intDiv(n, 50) AS t, concat('t', leftPad(toString(t), 7, '0')) AS thread,
            concat('c', toString(n)) AS comment,
            if(t % 2, 'largest', concat('other', toString(t % 38))) AS place,
            {START} + intDiv(t * {SPAN}, {threads}) + n % 50 * 144 AS time,
            arrayMap(i -> toUInt16(pow(cityHash64(n, i) % 100, 2)), range(10)) AS tone"""
    each = f"FROM (SELECT number AS n FROM numbers({comments}))"
    firsts = f"FROM (SELECT number * 50 AS n FROM numbers({threads}))"
    horizons = "ARRAY JOIN [0, 5, 15, 60] AS h"
    inserts = {
        "journal (kind, id, thread_id, subreddit, created_utc, at, emotions, usual_anger, "
        "parent_id, author, scores, emotion_model)": (
            "2, comment, thread, place, time, time, tone, 0.1, "
            "if(n % 50 % 3, concat('c', toString(n - 1)), ''), cityHash64(n) % 30, "
            "map('attack', cityHash64(n) % 3100, 'rudeness', 900, 'abuse', 9, 'toxicity', 900), "
            f"'{read_card(SHIPPED).name}' {each}"
        ),
        "texts (thread_id, kind, id, text)": (
            f"thread, if(n % 50, 2, 1), comment, repeat(hex(cityHash64(n)), 10) {each}"
        ),
        "snapshots (thread_id, id, horizon, at, heat)": (
            f"thread, comment, h, time, n % 7 {each} {horizons}"
        ),
        "forecasts (thread_id, id, horizon, subreddit, created_utc, at, probability)": (
            f"thread, comment, h, place, time, time, cityHash64(n) % 120 / 1000 {each} {horizons}"
        ),
        "labels (id, thread_id, subreddit, created_utc, at, controversial)": (
            f"comment, thread, place, time, time + 86400, n % 30 = 0 {each}"
        ),
        "thread_summaries (thread_id, subreddit, comments, last_comment_utc, heat, peak_heat)": (
            f"thread, place, 50, time + 7200, t % 97 / 20, t % 97 / 15 {firsts}"
        ),
        "alerts (thread_id, incident_id, subreddit, at, reasons, live)": (
            f"thread, thread, place, time, ['a reason'], true {firsts} WHERE t % 19 = 0"
        ),
        "online_states (subreddit, at, state)": (
            f"""place, intDiv(time, 600) * 600, '{{"level":0.1,"drifts":0}}' {firsts}"""
        ),
        "accuracy (subreddit, day, horizon, model, labels, auc)": (
            f"place, intDiv(time, 86400) * 86400, h, 'river', 9, 0.7 {firsts} {horizons}"
        ),
    }
    for target, rows in inserts.items():
        client.command(f"INSERT INTO {target} {common} SELECT {rows}")
    client.command("ALTER TABLE progress REMOVE TTL")
    client.command(
        "INSERT INTO progress (at, shard, live, clock, comments) "
        f"SELECT {START} + intDiv(number, 4) * 10 AS at, "
        f"toString(number % 4), true, at - 1, 9 FROM numbers({SPAN // 10 * 4})"
    )
    for name in client.command("SHOW TABLES").split():
        if name != "standing_alerts":
            client.command(f"SYSTEM STOP MERGES {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=10_000_000)
    parser.add_argument("--data", help="keep the store in this folder, and reuse it")
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as scratch,
        closing(connect_embedded(Path(arguments.data or scratch))) as client,
    ):
        if not client.command("SELECT count() FROM journal"):
            fill(client, arguments.comments)
        chosen = {"subreddit": "largest", "thread": f"t{arguments.comments // 50 - 99:07}"}
        end, rows = START + SPAN, []
        for uid, board in dashboards().items():
            for _, title, sql in queries(board):
                times = []
                for span, interval in ((86_400, 600), (SPAN, 10_800)):
                    query = expand(board, sql, end - span, end, interval, **chosen)
                    times.append(sorted(seconds(lambda q=query: client.query(q)) for _ in "abc")[1])
                rows.append((f"{uid}: {title}", *times))
    rows.sort(key=lambda row: -max(row[1:]))
    head = [f"{arguments.comments:,} comments; median of three", "A day, s", "30 days, s"]
    table(head, ((name, *(f"{time:.2f}" for time in times)) for name, *times in rows))


if __name__ == "__main__":
    main()
