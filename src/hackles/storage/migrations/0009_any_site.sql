-- Unless a text is present, `text` holds only what its site shows in its place.
ALTER TABLE texts ADD COLUMN IF NOT EXISTS state LowCardinality(String) DEFAULT 'present';

ALTER TABLE texts UPDATE state = if(position(text, '[deleted') > 0, 'deleted', 'removed')
WHERE trimBoth(text) IN (
    '[deleted]', '[deleted by user]', '[removed]', '[ Removed by moderator ]',
    '[ Removed by Reddit ]',
    '[ Removed by Reddit on account of violating the [content policy](/help/contentpolicy). ]'
) SETTINGS mutations_sync = 2;

ALTER TABLE dead_letters ADD COLUMN IF NOT EXISTS subreddit LowCardinality(String);

ALTER TABLE dead_letters UPDATE subreddit = extract(source, '^r/([^:]*):')
WHERE startsWith(source, 'r/') SETTINGS mutations_sync = 2;

-- An erasure's name is now comment/ID, post/ID, thread/ID or community/KEY.
INSERT INTO erasures (name, whole, thread_id, at)
SELECT replaceRegexpOne(replaceRegexpOne(replaceRegexpOne(
    name, '^t1_', 'comment/'), '^t3_', 'post/'), '^r/', 'community/'), whole, thread_id, at
FROM erasures WHERE match(name, '^(t[13]_|r/)');

ALTER TABLE erasures DELETE WHERE match(name, '^(t[13]_|r/)') SETTINGS mutations_sync = 2;

-- Each community's canonical name. The first to be stored stands.
CREATE TABLE IF NOT EXISTS communities (
    key String,
    name String,
    precedence Int64
) ENGINE = ReplacingMergeTree(precedence) ORDER BY key;

INSERT INTO communities
SELECT lower(subreddit) AS key, min(toString(subreddit)), 9223372036854775807 FROM (
    SELECT DISTINCT subreddit FROM journal
    UNION ALL SELECT DISTINCT subreddit FROM labels
    UNION ALL SELECT DISTINCT subreddit FROM verdicts
) GROUP BY key;
