-- The id and text of a session's first turns in a day. Parameters: :session_id :since :until :limit
SELECT id, text FROM messages INDEXED BY messages_by_time
WHERE session_id = :session_id AND at >= :since AND at < :until
  AND origin IN ('owner', 'person') AND NOT noise AND NOT forgotten
ORDER BY at, id
LIMIT :limit
