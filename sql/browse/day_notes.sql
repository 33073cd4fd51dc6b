-- The files that have passages dated in a day. Parameters: :since :until, :scopes as a JSON list
-- One row: the first such passage's ref, file, text, shelf and thread, and how many there are. Front matter comes last.
SELECT t.ref, t.path, t.text, t.shelf, t.id >> 24, day.passages
FROM (
    SELECT p.id, count(*) AS passages,
           min(CASE WHEN p.line > 1 THEN p.line
                    WHEN (SELECT substr(content, 1, 3) FROM documents WHERE id = p.document_id) = CAST('---' AS BLOB)
                    THEN 1 << 62 ELSE 1 END)
    FROM json_each(:scopes) scope CROSS JOIN passages p INDEXED BY notes_by_day
    WHERE p.scope_id = scope.value AND p.at >= :since AND p.at < :until AND p.document_id IS NOT NULL
    GROUP BY p.document_id
) day CROSS JOIN passage_texts t ON t.id = day.id
ORDER BY t.path
