ALTER TABLE journal ADD COLUMN IF NOT EXISTS cues Array(UInt16);

-- In order of posting, which is the order in which labels come.
CREATE TABLE IF NOT EXISTS inputs (
    created_utc UInt32,
    id String,
    horizon UInt8,
    at UInt32,
    input_version UInt16,
    inputs Array(Float32) CODEC(ZSTD(1)),
    precedence Int64
) ENGINE = ReplacingMergeTree(precedence) ORDER BY (created_utc, id, horizon)
SETTINGS index_granularity = 2048, old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS forecasts (
    thread_id String,
    id String,
    horizon UInt8,
    subreddit LowCardinality(String),
    created_utc UInt32,
    at UInt32,
    live Bool,
    probability Float32,
    periodic_probability Float32,
    starter_probability Float32,
    starter LowCardinality(String),
    version UInt32,
    online_at UInt32,
    precedence Int64,
    INDEX by_time created_utc TYPE minmax
) ENGINE = ReplacingMergeTree(precedence) ORDER BY (thread_id, id, horizon)
SETTINGS old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

-- A known label beats an unknown one, and then the earliest stands, so none is learnt twice.
CREATE TABLE IF NOT EXISTS labels (
    id String,
    thread_id String,
    subreddit LowCardinality(String),
    created_utc UInt32,
    at UInt32,
    controversial Nullable(Bool),
    precedence UInt32 MATERIALIZED if(controversial IS NULL, 0, 4294967295 - at),
    INDEX by_release at TYPE minmax
) ENGINE = ReplacingMergeTree(precedence) ORDER BY (created_utc, id)
SETTINGS old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS retrainings (
    number UInt32,
    at UInt32,
    starter String,
    version UInt32,
    promoted Bool,
    note String,
    labels UInt64,
    loss Nullable(Float64),
    auc Nullable(Float64),
    incumbent_loss Nullable(Float64),
    incumbent_auc Nullable(Float64),
    trees String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree ORDER BY number SETTINGS index_granularity = 1;

CREATE TABLE IF NOT EXISTS online_states (
    starter LowCardinality(String),
    subreddit LowCardinality(String),
    at UInt32,
    state String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree ORDER BY (starter, subreddit, at)
SETTINGS index_granularity = 256, old_parts_lifetime = 5, min_rows_to_fsync_after_merge = 1;
