-- The conflicts with a side in chat on which nobody has ruled that both hold, oldest first.
SELECT id, reason, said FROM conflicts WHERE said IS NOT NULL AND NOT both_hold ORDER BY id
