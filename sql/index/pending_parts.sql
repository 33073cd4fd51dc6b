-- The newest passages whose parts have no vectors yet. The assistant's are many, and go without: no text is given.
-- Parameters: :threads as a JSON list or NULL for all, :limit
SELECT v.passage_id, v.vector, t.context, iif(t.origin IN ('assistant', 'tool'), '', t.text)
FROM vectors v INDEXED BY vectors_without_parts CROSS JOIN passage_texts t ON t.id = v.passage_id
WHERE v.parts IS NULL AND (:threads IS NULL OR v.passage_id >> 24 IN (SELECT value FROM json_each(:threads)))
ORDER BY v.passage_id DESC
LIMIT :limit
