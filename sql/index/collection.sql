-- The threads of one of Moon's collections, for an agent.
-- Parameters: :agent, :session_ids as a JSON list or NULL for every conversation
SELECT t.id
FROM threads t CROSS JOIN sessions s ON s.id = t.session_id
WHERE s.agent = :agent AND (:session_ids IS NULL OR s.id IN (SELECT value FROM json_each(:session_ids)))
