-- The current facts, and then the files, that have these letters in them, each with its readers.
-- Parameters: :workspace :part
SELECT DISTINCT p.document_id, p.fact_id, s.agent, s.audience
FROM documents d
CROSS JOIN passages p ON p.document_id = d.id
CROSS JOIN scopes s ON s.id = p.scope_id
LEFT JOIN facts f ON f.id = p.fact_id
WHERE (d.workspace = :workspace OR d.workspace GLOB 'folder:*')
  AND f.archived IS NOT TRUE AND instr(lower(p.text), lower(:part))
ORDER BY p.fact_id NULLS LAST, p.document_id
