ALTER TABLE journal ADD COLUMN IF NOT EXISTS usual_topic Float64;

ALTER TABLE snapshots ADD COLUMN IF NOT EXISTS may_alert Bool;

ALTER TABLE texts ADD COLUMN IF NOT EXISTS flair String, ADD COLUMN IF NOT EXISTS stickied Bool;

CREATE TABLE IF NOT EXISTS actions (
    thread_id String,
    subreddit LowCardinality(String),
    at_ms UInt64,
    who String,
    action LowCardinality(String),
    until UInt32,
    comment_id String
) ENGINE = ReplacingMergeTree ORDER BY (thread_id, at_ms, who, action, comment_id);

-- With `deliveries`, the outbox. A route's name is a digest: its address is a secret.
CREATE TABLE IF NOT EXISTS messages (
    id String,
    kind LowCardinality(String),
    subreddit LowCardinality(String),
    at UInt32,
    subject String,
    text String,
    thread_ids Array(String),
    heat Float64,
    link String,
    console_link String,
    routes Array(String),
    stored_at UInt32
) ENGINE = ReplacingMergeTree ORDER BY id;

CREATE TABLE IF NOT EXISTS deliveries (
    message_id String,
    route String,
    attempts UInt32,
    state LowCardinality(String),
    next_at UInt32,
    problem String
) ENGINE = ReplacingMergeTree(attempts) ORDER BY (message_id, route);
