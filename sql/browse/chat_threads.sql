-- The threads of the sessions with some key, or of one session, as a JSON list. Parameters: :agent :key :name
SELECT json_group_array(id) FROM threads
WHERE session_id IN (
    SELECT id FROM sessions WHERE key = :key UNION ALL SELECT id FROM sessions WHERE agent = :agent AND name = :name
)
