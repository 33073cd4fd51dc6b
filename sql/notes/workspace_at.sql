-- The workspace last found in a folder, and whether any file of it is stored. Every turn asks this.
-- :path
SELECT id, seen_from, EXISTS (SELECT 1 FROM documents WHERE workspace = workspaces.id)
FROM workspaces
WHERE path = :path
