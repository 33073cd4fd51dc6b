-- A project's latest failed commands, newest first, without those that the session's own window still holds.
-- Rows are `Record`s (engine/clients/records.py). Parameters: :agent :audiences (a JSON list) :session :limit
SELECT m.id, s.name, m.at, m.speaker, m.text, NULL
FROM messages m INDEXED BY failed_commands CROSS JOIN sessions s ON s.id = m.session_id
WHERE m.role = 'work' AND m.speaker = 'error' AND m.audience IN (SELECT value FROM json_each(:audiences))
  AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
  AND (s.name IS NOT :session OR m.at < (SELECT max(at) FROM resets WHERE session_id = s.id))
ORDER BY m.at DESC, m.id DESC
LIMIT :limit
