-- The range of passage ids that the model can already see in a session's window.
-- Parameters: :agent :session :audience, and :since, the time of the window's first message
SELECT p.id, p.id | 0xFFFFFF
FROM sessions s
CROSS JOIN messages m ON m.session_id = s.id AND m.at >= :since
CROSS JOIN passages p ON p.message_id = m.id
WHERE s.agent = :agent AND s.name = :session AND m.audience = :audience AND p.origin != 'tool'
  AND m.at >= (SELECT coalesce(max(at), 0) FROM resets WHERE session_id = s.id)
ORDER BY m.at
LIMIT 1
