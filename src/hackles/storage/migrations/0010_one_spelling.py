"""Gives all of a subreddit's rows its canonical name. In SQL, that would take a subquery."""

from clickhouse_connect.driver import Client

_TABLES = """journal thread_summaries alerts forecasts labels actions messages screenings cases
    verdicts online_states accuracy"""
_SORTED_BY_NAME = {
    "accuracy": "{name:String} AS subreddit",
    "online_states": """{name:String} AS subreddit,
        replaceOne(state, toJSONString({old:String}), toJSONString({name:String})) AS state""",
}


def run(client: Client) -> None:
    known = client.query("SELECT key, name FROM communities FINAL").result_rows
    names: dict[str, str] = {row[0]: row[1] for row in known}
    for table in _TABLES.split():
        for (old,) in client.query(f"SELECT DISTINCT subreddit FROM {table}").result_rows:
            if (name := names.get(old.lower())) and name != old:
                _rename(client, table, {"old": old, "name": name})


def _rename(client: Client, table: str, names: dict[str, str]) -> None:
    where, change = "WHERE subreddit = {old:String}", "UPDATE subreddit = {name:String}"
    if columns := _SORTED_BY_NAME.get(table):
        rows = f"SELECT * REPLACE ({columns}) FROM (SELECT * FROM {table} {where})"
        client.command(f"INSERT INTO {table} {rows}", names)
        change = "DELETE"
    client.command(f"ALTER TABLE {table} {change} {where} SETTINGS mutations_sync = 2", names)
