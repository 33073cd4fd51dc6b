-- The conflicts that wait for a ruling, oldest first. Parameters: :workspace :now
SELECT id, earlier_id, later_id, reason
FROM open_conflicts
WHERE workspace = :workspace AND coalesce(expires_at > :now, TRUE)
ORDER BY id
