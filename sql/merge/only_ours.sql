-- The messages that the database attached as `theirs` lacks. Either may be of any format. No parameters.
SELECT count(*) AS messages, count(DISTINCT session_id) AS chats, min(at) AS first_at, max(at) AS last_at
FROM main.messages
WHERE NOT forgotten AND identity NOT IN (SELECT identity FROM theirs.messages)
