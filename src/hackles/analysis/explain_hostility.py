"""How hostile a stored comment is, and the fight that it is part of."""

from typing import Any

from hackles.schemas.hostility import HOSTILITY
from hackles.storage.sql import COMMENT, score
from hackles.threads.fights import RUDE

_IDS = "{ids:Array(String)}"
REPORTS = {
    "comment-hostility": f"""
        WITH raised AS (SELECT * FROM standing_alerts WHERE kind = 'fight')
        SELECT id, {", ".join(f"{score(name)} AS {name}" for name in HOSTILITY)},
            nullIf(incident, '') AS incident_id, fight_reasons
        FROM (SELECT id, scores FROM journal FINAL WHERE {COMMENT} AND id IN {_IDS}) AS entry
        LEFT JOIN (
            SELECT id, argMax(incident_id, (at, length(comment_ids))) AS incident,
                argMax(reasons, (at, length(comment_ids))) AS fight_reasons
            FROM (
                SELECT incident_id, reasons, comment_ids, at FROM raised
                UNION ALL SELECT incident_id, reasons, comment_ids, at FROM fight_updates
                WHERE incident_id IN (SELECT incident_id FROM raised)
            ) ARRAY JOIN arrayIntersect(comment_ids, {_IDS}) AS id GROUP BY id
        ) AS fights USING id"""
}
FIELDS = (*HOSTILITY, "incident_id", "fight_reasons")


def hostility_lines(row: dict[str, Any]) -> list[str]:
    """Of a row of `comment-hostility`. A calm comment has none."""
    lines = []
    if (
        row["incident_id"]
        or max(row[name] or 0 for name in ("attack", "rudeness", "abuse")) >= RUDE
    ):
        known = (name for name in HOSTILITY if row[name] is not None)
        lines.append("Hostility: " + ", ".join(f"{name} {row[name]:.2f}" for name in known))
    if row["incident_id"]:
        lines.append(f"It is part of a fight: {'. '.join(row['fight_reasons'])}")
    return lines
