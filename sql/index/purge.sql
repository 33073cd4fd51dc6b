-- Drops the last traces of removed passages. FTS5 only marks a deletion until its segments are merged.
DELETE FROM speakers WHERE (scope_id, speaker) NOT IN (
    SELECT scope_id, speaker FROM passages WHERE speaker IS NOT NULL
);
DELETE FROM clusters WHERE NOT EXISTS (SELECT 1 FROM codes WHERE cluster_id = clusters.id);
INSERT INTO keywords (keywords) VALUES ('optimize')
