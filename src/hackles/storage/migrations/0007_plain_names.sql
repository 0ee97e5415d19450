ALTER TABLE journal RENAME COLUMN IF EXISTS cues TO text_features;

RENAME TABLE IF EXISTS fates TO post_outcomes;
