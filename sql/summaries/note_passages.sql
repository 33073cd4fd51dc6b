-- The passages of one fact or one document, in the order of their lines, with who may see each.
-- Parameters: :fact_id :document_id (one of them NULL)
WITH wanted AS (
    SELECT id FROM passages WHERE fact_id = :fact_id
    UNION ALL
    SELECT p.id
    FROM threads t
    JOIN passages p ON p.id BETWEEN t.id << 24 AND ((t.id + 1) << 24) - 1
    WHERE t.source = 'document:' || :document_id
)
SELECT p.line, p.text, s.workspace, s.agent, s.audience
FROM wanted
JOIN passages p USING (id)
JOIN scopes s ON s.id = p.scope_id
ORDER BY p.line, p.part, p.id
