-- A row if a workspace has more than :count stored files. It reads no more of the index than that.
-- :workspace, :count
SELECT 1 FROM documents WHERE workspace = :workspace LIMIT 1 OFFSET :count
