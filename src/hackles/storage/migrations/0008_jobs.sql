-- In these two, the row that was written last stands, whatever the clock said.
CREATE TABLE IF NOT EXISTS jobs (
    process String,
    job String,
    critical Bool,
    state LowCardinality(String),
    failures UInt32,
    problem String,
    next_at UInt32,
    skipped String,
    succeeded_at UInt32,
    at UInt32
) ENGINE = ReplacingMergeTree ORDER BY (process, job) SETTINGS old_parts_lifetime = 5;

-- When each feed's alerts were last being sent.
CREATE TABLE IF NOT EXISTS check_ins (
    shard String,
    at UInt32
) ENGINE = ReplacingMergeTree ORDER BY shard SETTINGS old_parts_lifetime = 5;

ALTER TABLE gaps ADD COLUMN IF NOT EXISTS reason LowCardinality(String) DEFAULT 'missed',
    MODIFY SETTING old_parts_lifetime = 5;

-- How long after it was written the newest comment arrived.
ALTER TABLE progress ADD COLUMN IF NOT EXISTS lag Nullable(UInt32);

-- The live shard that refused it; empty for a replay.
ALTER TABLE dead_letters ADD COLUMN IF NOT EXISTS shard LowCardinality(String);

-- Of two writers that take one number, the first keeps it, and the second can see that it lost.
ALTER TABLE retrainings MODIFY SETTING non_replicated_deduplication_window = 100;
