-- The key that a session was recorded under. Parameters: :agent :name
SELECT key FROM sessions WHERE agent = :agent AND name = :name
