-- The files and summaries that have passages dated in a day. Front matter comes last in a file.
-- Parameters: :since :until, :scopes as a JSON list
-- One row: the first such passage's ref, file, text, shelf and thread, how many there are, and a summary's session
SELECT t.ref, t.path, t.text, t.shelf, t.id >> 24, day.passages, s.id, s.key
FROM (
    SELECT p.id, p.summary_id, count(*) AS passages,
           min(CASE WHEN p.line > 1 THEN p.line
                    WHEN (SELECT substr(content, 1, 3) FROM documents WHERE id = p.document_id) = CAST('---' AS BLOB)
                    THEN 1 << 62 ELSE 1 END)
    FROM json_each(:scopes) scope CROSS JOIN passages p INDEXED BY writings_by_day
    WHERE p.scope_id = scope.value AND p.at >= :since AND p.at < :until AND p.message_id IS NULL
      AND coalesce(p.document_id, p.summary_id) IS NOT NULL
    GROUP BY p.document_id, p.summary_id
) day CROSS JOIN passage_texts t ON t.id = day.id
LEFT JOIN sessions s ON s.id = (SELECT session_id FROM summaries WHERE id = day.summary_id)
ORDER BY t.path
