-- Records two statements as a conflict, unless they are one already. It asks first, because an insert that is
-- ignored would still use up a ref. Parameters: :earlier :later (refs) :reason :now
WITH pair (earlier_id, later_id, said) AS (
    SELECT 0 + substr(:earlier, 2), 0 + substr(:later, 2), NULL WHERE :earlier GLOB 'f*' AND :later GLOB 'f*'
    UNION ALL
    SELECT NULL, NULL, :earlier || ' ' || :later WHERE :earlier GLOB 'm*' OR :later GLOB 'm*'
)
INSERT INTO conflicts (earlier_id, later_id, said, reason, found_at)
SELECT *, :reason, :now FROM pair
WHERE NOT EXISTS (SELECT 1 FROM conflicts WHERE said = pair.said)
  AND NOT EXISTS (
      SELECT 1 FROM conflicts c
      WHERE c.earlier_id IN (pair.earlier_id, pair.later_id) AND c.later_id IN (pair.earlier_id, pair.later_id)
  )
