-- A thread can have several alerts, of two kinds. Each earlier one is its thread's first angry one.
ALTER TABLE alerts ADD COLUMN IF NOT EXISTS incident_id String,
    MODIFY ORDER BY (thread_id, incident_id);

ALTER TABLE alerts ADD COLUMN IF NOT EXISTS kind LowCardinality(String) DEFAULT 'angry',
    ADD COLUMN IF NOT EXISTS probability Float64,
    ADD COLUMN IF NOT EXISTS comment_ids Array(String),
    ADD COLUMN IF NOT EXISTS attack_ids Array(String),
    ADD COLUMN IF NOT EXISTS last_attack_at UInt32,
    ADD COLUMN IF NOT EXISTS shared Bool,
    ADD COLUMN IF NOT EXISTS thread_link String DEFAULT splitByString('/_/', link)[1];

ALTER TABLE alerts MODIFY SETTING fsync_after_insert = 1, fsync_part_directory = 1;

INSERT INTO alerts SELECT * REPLACE (thread_id AS incident_id)
FROM (SELECT * FROM alerts WHERE incident_id = '');

ALTER TABLE alerts DELETE WHERE incident_id = '' SETTINGS mutations_sync = 2;

-- How a fight stood at each hostile comment after its alert.
CREATE TABLE IF NOT EXISTS fight_updates (
    thread_id String,
    incident_id String,
    at UInt32,
    reasons Array(String),
    probability Float64,
    comment_ids Array(String),
    attack_ids Array(String),
    last_attack_at UInt32,
    entries UInt32,
    size UInt16
) ENGINE = ReplacingMergeTree(entries) ORDER BY (thread_id, incident_id, at, size)
SETTINGS old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1;

ALTER TABLE thread_summaries
    ADD COLUMN IF NOT EXISTS incident_ids Array(String) DEFAULT if(alerted, [thread_id], []),
    ADD COLUMN IF NOT EXISTS fight Float64, ADD COLUMN IF NOT EXISTS attacks UInt32;

-- A replayed alert falls if the thread, with more of its comments known, would not have raised it.
CREATE OR REPLACE VIEW standing_alerts AS
SELECT a.* FROM alerts AS a FINAL
LEFT JOIN (
    SELECT thread_id, entries AS known, incident_ids FROM thread_summaries FINAL
    WHERE thread_id IN (SELECT thread_id FROM alerts)
) AS latest USING thread_id
WHERE a.live OR known <= a.entries OR has(incident_ids, a.incident_id);

-- An action with no incident is about the whole thread.
ALTER TABLE actions ADD COLUMN IF NOT EXISTS incident_id String;

ALTER TABLE messages ADD COLUMN IF NOT EXISTS incident_ids Array(String) DEFAULT thread_ids,
    ADD COLUMN IF NOT EXISTS alert_kind LowCardinality(String)
        DEFAULT if(kind IN ('alert', 'worse'), 'angry', ''),
    ADD COLUMN IF NOT EXISTS attacks UInt32;
