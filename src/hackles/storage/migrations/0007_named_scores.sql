-- The text model's outputs that are not emotions, by name. An older row has none.
ALTER TABLE journal ADD COLUMN IF NOT EXISTS scores Map(LowCardinality(String), UInt16);
