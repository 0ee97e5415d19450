"""Brings a database up to this release's schema."""

from importlib import import_module
from importlib.resources import files

from clickhouse_connect.driver import Client

from hackles.schemas.errors import HacklesError


def migrate(client: Client, upgrade: bool = True) -> None:
    """Without `upgrade`, it only fills an empty database, and refuses an older one.

    A migration is recorded after its last statement, so each must be safe to run twice.
    """
    scripts = {
        int(script.name[:4]): script
        for script in files(__package__).joinpath("migrations").iterdir()
        if script.is_file()
    }
    if not client.command("EXISTS TABLE migrations"):  # a read-only account may not even try
        client.command(
            "CREATE TABLE IF NOT EXISTS migrations (version UInt32) "
            "ENGINE = ReplacingMergeTree ORDER BY version"
        )
    current = client.query("SELECT max(version) FROM migrations").result_rows[0][0]
    if current > max(scripts):
        raise HacklesError(
            f"This store has format {current}, from a newer release of Hackles; this one reads "
            f"up to format {max(scripts)}. Upgrade Hackles."
        )
    if 0 < current < max(scripts) and not upgrade:
        raise HacklesError(
            f"This database has format {current}, and this release of Hackles uses format "
            f"{max(scripts)}. An older release may still be working on it, so nothing was changed. "
            "Stop that release's processes, and run `hackles migrate`."
        )
    for version in sorted(number for number in scripts if number > current):
        name, _, language = scripts[version].name.partition(".")
        if language == "py":
            import_module(f"{__package__}.migrations.{name}").run(client)
        else:
            for statement in filter(str.strip, scripts[version].read_text("utf-8").split(";\n")):
                client.command(statement)
        client.insert("migrations", [[version]])
