-- The passages of some lines of a document, as passages_of_source gives them.
-- Parameters: :document_id, :first and :last (from 1)
SELECT p.id, s.agent, s.workspace, s.audience, s.shelf, p.speaker, p.context, p.text
FROM passages p CROSS JOIN scopes s ON s.id = p.scope_id
WHERE p.document_id = :document_id AND p.line BETWEEN :first AND :last
ORDER BY p.id
