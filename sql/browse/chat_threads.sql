-- The threads of the sessions with some key, or of one session, and of the files that may be snapshots of them.
-- Parameters: :agent :key :name. One row: a thread, its session, and for a file its opening
SELECT id, session_id, NULL FROM threads
WHERE session_id IN (
    SELECT id FROM sessions WHERE key = :key UNION ALL SELECT id FROM sessions WHERE agent = :agent AND name = :name
)
UNION ALL
SELECT t.id, NULL, substr(d.content, 1, 2000)
FROM documents d CROSS JOIN threads t ON t.source = 'document:' || d.id
WHERE d.agent = :agent
