-- A project's failed commands that hold one of some words, newest first, without those that the session's own
-- window still holds.
-- Rows are `Record`s (engine/clients/records.py). Parameters: :agent :audiences and :words (JSON lists) :session :limit
WITH words (word) AS MATERIALIZED (SELECT value FROM json_each(:words))
SELECT m.id, s.name, m.at, m.speaker, m.text, NULL
FROM messages m INDEXED BY failed_commands CROSS JOIN sessions s ON s.id = m.session_id
WHERE m.role = 'work' AND m.speaker = 'error' AND m.audience IN (SELECT value FROM json_each(:audiences))
  AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
  AND EXISTS (SELECT 1 FROM words WHERE instr(m.text, word))
  AND (s.name IS NOT :session OR m.at < (SELECT max(at) FROM resets WHERE session_id = s.id))
ORDER BY m.at DESC, m.id DESC
LIMIT :limit
