-- An imported chat's latest title, which is dated as its first message is. Parameters: :session_id :speaker
SELECT text FROM messages INDEXED BY messages_by_time
WHERE session_id = :session_id AND at = (SELECT min(at) FROM messages WHERE session_id = :session_id)
  AND origin = 'assistant' AND speaker = :speaker AND NOT forgotten
ORDER BY id DESC
LIMIT 1
