-- How many times it has been edited. The journal's row has the latest scores.
ALTER TABLE journal ADD COLUMN IF NOT EXISTS revision UInt32;

ALTER TABLE texts ADD COLUMN IF NOT EXISTS edited_at UInt32, ADD COLUMN IF NOT EXISTS revision UInt32;

-- Each version of an edited item, from the original on, so that its thread can be rebuilt.
CREATE TABLE IF NOT EXISTS revisions (
    thread_id String,
    kind UInt8,
    id String,
    revision UInt32,
    at UInt32,
    backfilled_at UInt32,
    emotions Array(UInt16),
    emotion_model LowCardinality(String),
    cues Array(UInt16),
    usual_topic Float64,
    scores Map(LowCardinality(String), UInt16)
) ENGINE = ReplacingMergeTree ORDER BY (thread_id, kind, id, revision)
SETTINGS old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1, fsync_after_insert = 1,
    fsync_part_directory = 1;

-- Updates that came before their item.
CREATE TABLE IF NOT EXISTS early_updates (
    kind UInt8,
    id String,
    thread_id String,
    what LowCardinality(String),
    at UInt32,
    stored_at UInt32
) ENGINE = ReplacingMergeTree(at) ORDER BY (id, kind, what)
SETTINGS old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1, fsync_after_insert = 1,
    fsync_part_directory = 1;

-- An order's place in the queue. It is near its time in milliseconds, but never goes back.
ALTER TABLE erasures ADD COLUMN IF NOT EXISTS sequence UInt64 DEFAULT 1000 * toUInt64(at),
    ADD INDEX IF NOT EXISTS by_sequence sequence TYPE minmax;

-- Earlier formats dropped old orders. An erased author shows which items they were for.
INSERT INTO erasures (name, whole, at)
SELECT concat(if(kind = 1, 'post/', 'comment/'), id) AS name, false, 1 FROM journal
WHERE author = toInt64(CRC32(id));

-- A message names its threads, and holds no title.
ALTER TABLE messages UPDATE text = replaceRegexpAll(
    replaceRegexpOne(text, '(?m)^“.*”$', '“{title}”'),
    '(?m)^(Heat [^:\n]*): .*\n(\\S*/comments/([^/\\s]+)/)', '\\1: {title:\\3:80}\n\\2'
) WHERE notEmpty(thread_ids) AND position(text, '{title') = 0 SETTINGS mutations_sync = 2;

ALTER TABLE messages UPDATE text = replaceOne(text, '{title}', concat('{title:', thread_ids[1], ':140}'))
WHERE position(text, '{title}') > 0 SETTINGS mutations_sync = 2;
