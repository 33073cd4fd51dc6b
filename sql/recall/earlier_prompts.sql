-- What the user last said in the chat under way, newest first. Parameters: :agent :session :audience :limit
SELECT m.text
FROM sessions s CROSS JOIN messages m ON m.session_id = s.id
WHERE s.agent = :agent AND s.name = :session AND m.audience = :audience AND m.role = 'user' AND NOT m.noise
  AND m.at >= (SELECT coalesce(max(at), 0) FROM resets WHERE session_id = s.id)
ORDER BY m.at DESC, m.id DESC
LIMIT :limit
