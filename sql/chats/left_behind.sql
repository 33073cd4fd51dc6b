-- For a client that rewinds by sending a chat's beginning again under a new session id: the messages of the
-- former session after the last one sent again, once the chat has gone on without them.
-- Parameters: :session_id :key
WITH last_copied AS (
    SELECT m.session_id, m.at, m.id
    FROM copied_messages c JOIN messages m ON m.id = c.message_id
    WHERE c.session_id = :session_id
    ORDER BY c.message_id DESC
    LIMIT 1
)
SELECT m.id
FROM last_copied l
CROSS JOIN sessions former ON former.id = l.session_id AND former.key = :key
CROSS JOIN messages m ON m.session_id = l.session_id AND m.at >= l.at AND m.id > l.id
WHERE NOT m.noise
  AND m.at <= (SELECT min(at) FROM messages WHERE session_id = :session_id)
  AND NOT EXISTS (SELECT 1 FROM transcript_events WHERE session_id = :session_id)
