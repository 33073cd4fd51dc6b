-- How many things recall can return from a workspace's notes. Parameters: :workspace
SELECT count(DISTINCT coalesce('f' || p.fact_id, p.document_id || ':' || p.line))
FROM scopes s JOIN passages p ON p.scope_id = s.id
WHERE s.workspace = :workspace AND s.shelf = 'notes'
