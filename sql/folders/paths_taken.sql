-- The files that an agent's earlier folders hold, so that one inside another is not indexed twice.
-- Parameters: :agent :folder_id
SELECT d.path
FROM folders f CROSS JOIN documents d ON d.workspace = 'folder:' || f.id
WHERE f.agent = :agent AND f.id < :folder_id
