-- The stored files that may hold a merge's conflict markers.
-- :workspace
SELECT path, content FROM documents WHERE workspace = :workspace AND instr(content, CAST('<<<<<<<' AS BLOB))
