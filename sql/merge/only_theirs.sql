-- The messages that a merge would bring. No parameters.
SELECT count(*) AS messages, count(DISTINCT session_id) AS chats
FROM theirs.messages
WHERE NOT forgotten AND identity NOT IN (SELECT identity FROM main.messages)
  AND session_id NOT IN (SELECT theirs FROM theirs.ids WHERE kind = 'sessions' AND ours IS NULL)
