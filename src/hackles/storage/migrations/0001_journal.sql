-- Merged parts are synced to disk, so the parts that they replace can go within seconds.
CREATE TABLE IF NOT EXISTS journal (
    kind UInt8,
    id String,
    thread_id String,
    subreddit LowCardinality(String),
    parent_id String,
    created_utc UInt32,
    at UInt32,
    backfilled_at UInt32,
    author Int64,
    bot Bool,
    moderator Bool,
    poster Bool,
    emotions Array(UInt16),
    emotion_model LowCardinality(String),
    usual_anger Float64,
    anger_spread Float64,
    shard LowCardinality(String),
    batch UInt64,
    INDEX by_time at TYPE minmax
) ENGINE = ReplacingMergeTree ORDER BY (thread_id, kind, id)
SETTINGS index_granularity = 2048, old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS texts (
    thread_id String,
    kind UInt8,
    id String,
    text String CODEC(ZSTD(1)),
    selftext String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree ORDER BY (thread_id, kind, id)
SETTINGS index_granularity = 2048, old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS snapshots (
    thread_id String,
    id String,
    horizon UInt8,
    at UInt32,
    feature_version UInt16,
    predecessors Float32,
    predecessor_authors Float32,
    seconds_since_first Float32,
    predecessor_gap Float32,
    successors Float32,
    successor_authors Float32,
    seconds_to_last Float32,
    successor_gap Float32,
    depth Float32,
    reply_delay Float32,
    replies Float32,
    descendants Float32,
    heat Float32,
    predecessor_tone Array(Float32),
    successor_tone Array(Float32),
    parent_tone Array(Float32),
    ancestor_tone Array(Float32),
    reply_tone Array(Float32),
    descendant_tone Array(Float32),
    precedence Int64
) ENGINE = ReplacingMergeTree(precedence) ORDER BY (thread_id, id, horizon)
SETTINGS old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS thread_summaries (
    thread_id String,
    subreddit LowCardinality(String),
    comments UInt32,
    participants UInt32,
    last_comment_utc UInt32,
    heat Float64,
    peak_heat Float64,
    alerted Bool,
    tone Array(Float32),
    entries UInt32
) ENGINE = ReplacingMergeTree(entries) ORDER BY thread_id
SETTINGS old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS alerts (
    thread_id String,
    subreddit LowCardinality(String),
    at UInt32,
    heat Float64,
    reasons Array(String),
    comment_id String,
    link String,
    entries UInt32,
    live Bool,
    precedence Int64
) ENGINE = ReplacingMergeTree(precedence) ORDER BY thread_id;

-- A replayed alert falls if the thread, with more of its comments known, would not have raised it.
CREATE VIEW IF NOT EXISTS standing_alerts AS
SELECT a.* FROM alerts AS a FINAL
LEFT JOIN (
    SELECT thread_id, entries AS calm_entries FROM thread_summaries FINAL
    WHERE NOT alerted AND thread_id IN (SELECT thread_id FROM alerts)
) AS calm USING thread_id
WHERE a.live OR calm_entries <= a.entries;

CREATE TABLE IF NOT EXISTS dead_letters (
    source String,
    reason String,
    digest String
) ENGINE = ReplacingMergeTree ORDER BY digest;

CREATE TABLE IF NOT EXISTS gaps (
    subreddit LowCardinality(String),
    start UInt32,
    end UInt32
) ENGINE = ReplacingMergeTree ORDER BY (subreddit, start);

CREATE TABLE IF NOT EXISTS checkpoints (
    shard String,
    live Bool,
    batch UInt64,
    clock UInt32,
    cursor String,
    finished Bool
) ENGINE = ReplacingMergeTree(batch) ORDER BY shard
SETTINGS old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;
