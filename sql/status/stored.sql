-- How much of each thing an agent's memory holds, and when its latest message came.
-- Parameters: :agent :workspace
WITH own AS (SELECT id FROM sessions WHERE agent = :agent)
SELECT count(DISTINCT session_id) AS sessions,
       count(*) AS messages,
       (SELECT count(*) FROM summaries WHERE session_id IN own) AS summaries,
       (SELECT count(*) FROM documents
        WHERE workspace = :workspace OR workspace IN (SELECT 'folder:' || id FROM folders WHERE agent = :agent)
       ) AS documents,
       (SELECT count(*) FROM facts WHERE workspace = :workspace AND document_id IS NOT NULL AND NOT archived) AS facts,
       (SELECT nullif(max(last_at), 0) FROM sessions WHERE agent = :agent) AS last_turn_at
FROM messages
WHERE NOT noise AND NOT forgotten AND +session_id IN own  -- the plus leaves it to the partial index
