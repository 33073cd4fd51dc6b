-- Each session that some messages are part of, as its own or as a copy, with the message's time.
-- Parameters: :ids as a JSON list
SELECT session_id, at FROM messages WHERE id IN (SELECT value FROM json_each(:ids))
UNION
SELECT c.session_id, m.at
FROM copied_messages c
JOIN messages m ON m.id = c.message_id
WHERE c.message_id IN (SELECT value FROM json_each(:ids))
