-- The workspaces last found in any folder but one, and whether any file of each is stored.
-- :path
SELECT id, path, seen_from, EXISTS (SELECT 1 FROM documents WHERE workspace = workspaces.id)
FROM workspaces
WHERE path <> :path
ORDER BY id
