-- A session's first messages in a day. Parameters: :session_id :audience :since :until :limit
SELECT id, origin, speaker, text FROM messages INDEXED BY messages_by_time
WHERE session_id = :session_id AND audience = :audience
  AND at >= :since AND at < :until AND NOT noise AND NOT forgotten
ORDER BY at, id
LIMIT :limit
