-- One file as it was last imported.
-- :workspace, :path
SELECT content FROM documents WHERE workspace = :workspace AND path = :path
