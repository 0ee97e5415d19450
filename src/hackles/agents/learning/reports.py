"""The read-only queries about forecasts, labels and models."""

from hackles.models.text.card import other_scores
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.inputs import FIRST_INPUTS, INPUTS, VERSION
from hackles.schemas.models import Retraining
from hackles.schemas.records import HORIZONS
from hackles.storage.sql import CLOCK, COMMENT, POST, SUBREDDITS, TEXT, score

_PROBABILITIES = ("probability", "periodic_probability", "starter_probability")
_MODEL = """concat(
    toString(starter), if(version > 0, concat('+lightgbm-', toString(version)), ''),
    if(online_at > 0, concat('+river-', toString(online_at)), '')
) AS model"""
_FORECAST = f"""id, thread_id, subreddit, horizon, at,
    round(toFloat64(f.probability), 6) AS probability, {_MODEL}"""


def _input(name: str) -> str:
    """Its place depends on the version that stored it. What that version lacked is NULL."""
    first = f"inputs[{FIRST_INPUTS.index(name) + 1}]" if name in FIRST_INPUTS else "nan"
    value = f"toFloat64(if(input_version = 1, {first}, inputs[{INPUTS.index(name) + 1}]))"
    return f"if(isNaN({value}), NULL, round({value}, 4)) AS {name}"


_FEATURES = ", ".join(_input(name) for name in INPUTS if name != "horizon")
_EACH_HORIZON = ", ".join(
    f"anyIf({name}, horizon = {horizon}) AS {name}_{horizon}"
    for name in _PROBABILITIES
    for horizon in (0, *HORIZONS)
)
_SCORES = ", ".join(
    f"toFloat32(ifNull({score(name)}, nan)) AS {name}" for name in (*EMOTIONS, *other_scores())
)
_CHOSEN = "(thread_id, id) IN (SELECT thread_id, id FROM chosen)"

REPORTS = {
    "forecasts": f"SELECT {_FORECAST} FROM forecasts AS f FINAL ORDER BY thread_id, id, horizon",
    "forecasts-with-features": f"""
        SELECT {_FORECAST}, {_FEATURES} FROM forecasts AS f FINAL
        JOIN (SELECT id, horizon, input_version, inputs FROM inputs FINAL) AS made
        USING (id, horizon)""",
    "labels": f"""
        SELECT id, thread_id, subreddit, at, toUInt8(l.controversial) AS controversial
        FROM labels AS l FINAL WHERE at <= {CLOCK} ORDER BY created_utc, id""",
    "highest": """
        SELECT id FROM forecasts FINAL WHERE horizon IN {horizons:Array(UInt8)}
        GROUP BY thread_id, id ORDER BY argMax(probability, horizon) DESC, id
        LIMIT {most:UInt32}""",
    "comment-forecasts": f"""
        WITH chosen AS (
            SELECT * FROM forecasts FINAL
            WHERE id IN {{ids:Array(String)}} AND horizon IN {{horizons:Array(UInt8)}}
            ORDER BY horizon DESC LIMIT 1 BY id
        )
        SELECT f.id AS id, f.thread_id AS thread_id, f.horizon AS horizon, subreddit, at,
            round(toFloat64(f.probability), 6) AS probability, {_MODEL}, starter, version,
            online_at, inputs, usual_anger, gone
        FROM chosen AS f
        JOIN (
            SELECT id, horizon, inputs FROM inputs FINAL
            WHERE (created_utc, id, horizon) IN (SELECT created_utc, id, horizon FROM chosen)
        ) AS made ON made.id = f.id
        JOIN (
            SELECT id, usual_anger, empty(cues) AS gone FROM journal FINAL
            WHERE {COMMENT} AND {_CHOSEN}
        ) AS entry ON entry.id = f.id""",
    "trees": "SELECT trees FROM retrainings WHERE number = {version:UInt32}",
    "online-state": """
        SELECT state FROM online_states WHERE starter = {starter:String}
            AND subreddit = {subreddit:String} AND at = {online_at:UInt32}""",
    "retrainings": f"""
        SELECT {", ".join(Retraining.__struct_fields__)} FROM retrainings FINAL
        WHERE starter = {{starter:String}} ORDER BY number""",
    "online": """
        SELECT subreddit, at, JSONExtractUInt(state, 'labels') AS labels,
            exp(JSONExtractFloat(state, 'level')) AS odds,
            pow(odds, pow(JSONExtractFloat(state, 'phased_in'), 2)) AS odds_in_use,
            JSONExtractUInt(state, 'drifts') AS drifts
        FROM online_states FINAL WHERE (starter, subreddit, at) IN (
            SELECT starter, subreddit, max(at) FROM online_states
            WHERE starter = {starter:String} GROUP BY starter, subreddit
        ) ORDER BY labels DESC, subreddit""",
    "accuracy": f"""
        SELECT subreddit, sum(a.labels) AS labels, sum(a.controversial) AS controversial,
            round(sum(a.expected), 1) AS expected, if(
                least(controversial, labels - controversial) < {{fewest:UInt32}}, NULL,
                round(sumIf(a.auc * a.controversial, isFinite(a.auc))
                    / sumIf(a.controversial, isFinite(a.auc)), 3)
            ) AS auc
        FROM accuracy AS a FINAL WHERE horizon = {HORIZONS[-1]} AND model = 'river'
        GROUP BY subreddit ORDER BY labels DESC, subreddit""",
    "heats": "SELECT id, heat FROM snapshots FINAL WHERE may_alert",
    "post-marks": f"""
        SELECT thread_id, subreddit, flair, stickied, bot, moderator
        FROM (SELECT * FROM journal FINAL WHERE {POST}) AS post
        JOIN (SELECT * FROM texts FINAL WHERE {POST}) AS words USING thread_id""",
    "probabilities": f"""
        SELECT id, {_EACH_HORIZON} FROM forecasts FINAL
        GROUP BY thread_id, id HAVING count() = {1 + len(HORIZONS)}""",
    "bodies": f"""
        SELECT id, {TEXT} AS body FROM texts FINAL WHERE {COMMENT} AND thread_id IN (
            SELECT thread_id FROM journal WHERE {SUBREDDITS}
        )""",
    "emotion-models": f"""
        SELECT DISTINCT thread_id, emotion_model FROM journal WHERE {COMMENT} AND {SUBREDDITS}""",
    "last-inputs": f"""
        SELECT id, inputs FROM inputs FINAL
        WHERE horizon = {HORIZONS[-1]} AND input_version = {VERSION}
            AND created_utc IN {{times:Array(UInt32)}} AND id IN {{ids:Array(String)}}""",
    "discussions": f"""
        SELECT id, thread_id, subreddit, parent_id, created_utc, author, {_SCORES},
            id IN (SELECT id FROM texts FINAL WHERE {COMMENT} AND state = 'removed') AS removed,
            toFloat32(ifNull(flag, nan)) AS controversial
        FROM (SELECT * FROM journal FINAL WHERE {COMMENT} AND {SUBREDDITS}) AS entry
        LEFT JOIN (SELECT id, toUInt8(controversial) AS flag FROM labels FINAL) AS votes USING id
        ORDER BY thread_id, at, created_utc, id""",
}
