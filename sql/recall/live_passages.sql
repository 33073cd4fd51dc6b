-- The range of passage ids that the model can already see in a session's window. No row if there is none.
-- Parameters: :agent :session :audience, and :since, the time of the window's first message
SELECT p.id, p.id | 0xFFFFFF
FROM sessions s
CROSS JOIN messages m ON m.session_id = s.id
    AND m.at >= max(:since, (SELECT coalesce(max(at), 0) FROM resets WHERE session_id = s.id))
CROSS JOIN passages p ON p.message_id = m.id
WHERE s.agent = :agent AND s.name = :session AND m.audience = :audience AND p.origin != 'tool'
ORDER BY m.at
LIMIT 1
