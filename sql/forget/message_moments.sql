-- The session and the time of some messages. Parameters: :ids as a JSON list
SELECT DISTINCT session_id, at FROM messages WHERE id IN (SELECT value FROM json_each(:ids))
