-- The threads that have passages without a vector: undated notes, such as MEMORY.md, and then the newest first.
-- Parameters: :threads as a JSON list or NULL for all, :limit (-1 for none)
SELECT id >> 24 AS thread
FROM passages INDEXED BY passages_to_embed
WHERE embedded = 0 AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
GROUP BY thread
ORDER BY max(at) DESC NULLS FIRST, thread DESC
LIMIT :limit
