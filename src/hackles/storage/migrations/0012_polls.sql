-- How the polling of each community is going. The row with no community is about pushes.
CREATE TABLE IF NOT EXISTS polls (
    subreddit String,
    state LowCardinality(String),
    problem String,
    since UInt32,
    polled_at UInt32,
    threads_waiting UInt32,
    labels_waiting UInt32,
    at UInt32
) ENGINE = ReplacingMergeTree ORDER BY subreddit
SETTINGS old_parts_lifetime = 5;

-- From when the timers' snapshots were held back; 0 if none was.
ALTER TABLE checkpoints ADD COLUMN IF NOT EXISTS held_from UInt32;
