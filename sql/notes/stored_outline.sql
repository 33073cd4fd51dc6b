-- A stored file's digest and outline.
-- :workspace, :path
SELECT d.digest, o.outline
FROM documents d JOIN outlines o ON o.document_id = d.id
WHERE d.workspace = :workspace AND d.path = :path
