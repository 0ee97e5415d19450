"""What `backtest` tells a moderator: the messages that each sensitivity would have sent."""

from pathlib import Path

from hackles.analysis.preview.page import write_page
from hackles.analysis.preview.simulation import simulate
from hackles.analysis.preview.summary import HEADINGS, Volume, totals, volumes
from hackles.app.platforms import describe
from hackles.cli.text import figure, table
from hackles.schemas.policy import SENSITIVITIES, Policies
from hackles.schemas.tables import Reader


def preview(read: Reader, policies: Policies, page: Path | None) -> list[Volume]:
    simulations = simulate(read, policies, describe)
    found = volumes(read, simulations)
    if page:
        write_page(page, read, simulations, found, policies, describe)
    return found


def preview_text(found: list[Volume], page: Path | None) -> str:
    daily: dict[str, list[str]] = {}
    for one in found:
        daily.setdefault(describe(one.subreddit).display, []).append(figure(one.messages_a_day, 1))
    parts = ["What your team would have been sent:", table(HEADINGS, totals(found))]
    if len(daily) > 1:
        rows = ((name, *each) for name, each in daily.items())
        parts.append(table(("Messages a day", *SENSITIVITIES), rows))
    parts.append(
        "Your daily budget and quiet hours apply, and shared anger waits for the daily digest.\n"
        f"To read each alert with its comments, open {page} in a browser."
    )
    return "\n\n".join(parts)
