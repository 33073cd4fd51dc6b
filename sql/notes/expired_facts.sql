-- The facts past their last day whose lines are not yet in the archive. Only an exact dated tag expires.
-- :workspace, :now
SELECT f.id, d.path, f.line
FROM facts f
JOIN documents d ON d.id = f.document_id
WHERE f.workspace = :workspace AND NOT f.archived AND f.expires_at <= :now
ORDER BY d.path, f.line
