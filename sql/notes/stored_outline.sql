-- A stored file's digest, and its outline if it has one yet.
-- :workspace, :path
SELECT d.digest, o.outline
FROM documents d LEFT JOIN outlines o ON o.document_id = d.id
WHERE d.workspace = :workspace AND d.path = :path
