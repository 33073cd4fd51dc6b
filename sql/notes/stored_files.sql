-- Every file of a workspace as it was last imported.
-- :workspace
SELECT path, content FROM documents WHERE workspace = :workspace
