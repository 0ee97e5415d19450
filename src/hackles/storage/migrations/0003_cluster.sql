ALTER TABLE dead_letters ADD COLUMN IF NOT EXISTS stored_at UInt32;

CREATE TABLE IF NOT EXISTS progress (
    at UInt32,
    shard LowCardinality(String),
    live Bool,
    clock UInt32,
    comments UInt32
) ENGINE = ReplacingMergeTree ORDER BY (at, shard, clock)
TTL toDateTime(at) + INTERVAL 90 DAY
SETTINGS old_parts_lifetime = 5;

CREATE TABLE IF NOT EXISTS accuracy (
    subreddit LowCardinality(String),
    day UInt32,
    horizon UInt8,
    model LowCardinality(String),
    labels UInt32,
    controversial UInt32,
    expected Float64,
    auc Float64
) ENGINE = ReplacingMergeTree(labels) ORDER BY (subreddit, day, horizon, model)
SETTINGS old_parts_lifetime = 5;
