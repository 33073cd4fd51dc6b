-- Records a pair of facts as a conflict, unless it is one already. It asks first, because an insert that is
-- ignored would still use up a ref. Parameters: :earlier :later :reason :now
INSERT INTO conflicts (earlier_id, later_id, reason, found_at)
SELECT :earlier, :later, :reason, :now
WHERE NOT EXISTS (
    SELECT 1 FROM conflicts WHERE earlier_id IN (:earlier, :later) AND later_id IN (:earlier, :later)
)
