-- The threads that have passages without a vector: notes first, then the newest.
-- With no limit the oldest come first, since rows added in key order fill their pages.
-- Parameters: :threads as a JSON list or NULL for all, :limit (-1 for none)
SELECT t.id
FROM threads t CROSS JOIN scopes s ON s.id = t.scope_id
WHERE t.id IN (SELECT id >> 24 FROM passages WHERE embedded = 0)
  AND (:threads IS NULL OR t.id IN (SELECT value FROM json_each(:threads)))
ORDER BY s.shelf = 'notes' DESC, iif(:limit < 0, t.id, -t.id)
LIMIT :limit
