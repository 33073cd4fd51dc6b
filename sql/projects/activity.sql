-- How many sessions a project has had, and when the last was. Parameters: :agent, :audiences as a JSON list
SELECT count(*), max(last_at)
FROM sessions s
WHERE agent = :agent AND audience IN (SELECT value FROM json_each(:audiences))
  AND EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND NOT noise AND NOT forgotten)
