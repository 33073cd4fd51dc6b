-- The turn that was under way at some time: its audience, and whether it was a heartbeat.
-- Parameters: :session_id :at
SELECT audience, noise FROM messages
WHERE session_id = :session_id AND at <= :at
ORDER BY at DESC, id DESC
LIMIT 1
