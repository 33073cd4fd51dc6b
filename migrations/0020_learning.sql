-- A setting is now on only where moon.toml says so.
DROP TABLE inherited_settings;

-- The classifier's weights ship with the engine, and the profile is read again with them.
DELETE FROM state WHERE name GLOB 'probes:*' OR name = 'profile_read';

-- Standing orders are looked up on every turn.
CREATE INDEX profile_by_subject ON profile_entries (subject) WHERE message_id IS NOT NULL;

-- Outlines have a simpler form. Each is derived again when its file next changes.
DELETE FROM outlines;
