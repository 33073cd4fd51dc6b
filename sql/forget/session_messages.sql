-- A session's messages in order, forgotten ones included. Parameters: :session_id, :after (an id)
SELECT id, at, role, origin, audience, speaker, forgotten, tool_call_id, is_error, blocks, text
FROM messages
WHERE session_id = :session_id AND +id > :after
ORDER BY at, id
