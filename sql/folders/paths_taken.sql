-- The files that a folder leaves to the agent's earlier folders: to one with the same readers, so that nothing
-- is indexed twice, and to one inside it, whose readers were chosen for those very files.
-- Parameters: :folder_id
SELECT d.path
FROM folders own
CROSS JOIN folders f ON f.agent = own.agent AND f.id < own.id
CROSS JOIN documents d ON d.workspace = 'folder:' || f.id
WHERE own.id = :folder_id AND (f.audience = own.audience OR instr(f.path, own.path || '/') = 1)
