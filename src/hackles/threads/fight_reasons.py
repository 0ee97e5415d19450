"""Says who is doing what in a fight, and names nobody."""

from collections.abc import Sequence

from hackles.formatting import counted, duration
from hackles.threads.hostility import HostileComment

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def fight_reasons(comments: Sequence[HostileComment], probability: float, noun: str) -> list[str]:
    """`noun` is the platform's word for a comment."""
    attacks = [one for one in comments if one.is_attack]
    reasons = [_who(attacks) if attacks else _rudeness(comments, noun)]
    if threats := sum(one.is_threat for one in comments):
        reasons.append(f"{_number(threats).capitalize()} may be a threat, or hateful")
    if attacks and (jabs := len(comments) - len(attacks)):
        reasons.append(f"The exchange also has {counted(jabs, f'rude {noun}')}")
    # No model of some hundred fights is ever certain.
    return [*reasons, f"Hackles is {min(probability, 0.95):.0%} sure that this is a fight"]


def _who(attacks: Sequence[HostileComment]) -> str:
    authors = {one.author for one in attacks}
    # A comment with no parent may be aimed at the poster, or at anybody.
    targets = {one.target for one in attacks if one.parent_id} or {attacks[0].target}
    if len(attacks) == 1:
        return "One person has attacked another"
    if len(authors) == 1 and len(targets) == 1:
        what = "attacked another " + ("twice" if len(attacks) == 2 else f"{len(attacks)} times")
    elif len(authors) == 1:
        what = f"attacked {_number(len(targets))} others"
    elif authors & targets:
        what = f"traded {len(attacks)} attacks"
    elif len(targets) == 1:
        what = "attacked one person"
    else:
        what = f"made {len(attacks)} attacks on others"
    return f"{_people(len(authors))} {what} in {_span(attacks)}"


def _rudeness(comments: Sequence[HostileComment], noun: str) -> str:
    people = _people(len({one.author for one in comments}))
    when = f" in {_span(comments)}" * (len(comments) > 1)
    return f"{people} written {counted(len(comments), f'rude {noun}')}{when}"


def _people(count: int) -> str:
    return "One person has" if count == 1 else f"{_number(count).capitalize()} people have"


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _span(comments: Sequence[HostileComment]) -> str:
    times = [one.created_utc for one in comments]
    return duration(max(times) - min(times))
