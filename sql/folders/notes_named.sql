-- The files of a workspace and of an agent's folders that a wiki link may mean: those with its name, and
-- those whose front matter may list it as an alias. The shortest path comes first.
-- Parameters: :agent :workspace :name
SELECT id, path, substr(content, 1, 8192)
FROM documents
WHERE (workspace = :workspace OR workspace IN (SELECT 'folder:' || id FROM folders WHERE agent = :agent))
  AND (instr(lower(path), lower(:name)) OR instr(lower(CAST(substr(content, 1, 8192) AS TEXT)), lower(:name)))
ORDER BY length(path), path
