-- The files that have passages dated in a day. Parameters: :since :until, :scopes (of notes) as a JSON list
-- One row: the first such passage's ref, file and text, and how many there are
SELECT t.ref, t.path, t.text, day.passages
FROM (
    SELECT p.id, min(p.line), count(*) AS passages
    FROM json_each(:scopes) scope CROSS JOIN passages p
    WHERE p.scope_id = scope.value AND p.at >= :since AND p.at < :until AND p.document_id IS NOT NULL
    GROUP BY p.document_id
) day CROSS JOIN passage_texts t ON t.id = day.id
ORDER BY t.path
