-- The conflicts that wait for a ruling, oldest first: id, both refs, reason. Whether a sentence from chat still
-- holds is left to the reader. Parameters: :workspace :now
SELECT id, 'f' || earlier_id || ' f' || later_id, reason
FROM open_conflicts
WHERE +workspace = :workspace  -- with the +, it starts from the few conflicts and not from every fact
  AND coalesce(expires_at > :now, TRUE)
UNION ALL
SELECT id, said, reason FROM conflicts WHERE said IS NOT NULL AND NOT both_hold
ORDER BY id
