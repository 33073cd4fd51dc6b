-- The conflicts that wait for a ruling, oldest first. Parameters: :workspace :now
SELECT id, earlier_id, later_id, reason
FROM open_conflicts
WHERE +workspace = :workspace  -- with the +, it starts from the few conflicts and not from every fact
  AND coalesce(expires_at > :now, TRUE)
ORDER BY id
