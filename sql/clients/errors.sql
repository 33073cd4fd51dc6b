-- A project's latest failed commands, newest first. Parameters: :agent, :audiences as a JSON list, :limit
SELECT m.id, m.text
FROM messages m JOIN sessions s ON s.id = m.session_id
WHERE m.role = 'work' AND m.speaker = 'error' AND m.audience IN (SELECT value FROM json_each(:audiences))
  AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
ORDER BY m.at DESC, m.id DESC
LIMIT :limit
