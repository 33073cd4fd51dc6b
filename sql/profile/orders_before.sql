-- The standing orders that its agent had been given, where it was said, before a message: row id and text.
-- Parameters: :message_id
SELECT e.id, e.text
FROM messages later CROSS JOIN sessions own ON own.id = later.session_id
CROSS JOIN profile_entries e INDEXED BY profile_by_subject
CROSS JOIN messages m ON m.id = e.message_id
CROSS JOIN sessions s ON s.id = m.session_id
WHERE later.id = :message_id AND e.message_id IS NOT NULL AND e.subject = 'order'
  AND (s.agent, m.audience) = (own.agent, later.audience) AND (m.at, m.id) < (later.at, later.id)
