-- Stores what linking made of a remark. Parameters: :id and the columns set
UPDATE plan_remarks
SET is_linked = 1, is_item = :is_item, first_day = :first_day, last_day = :last_day, effect = :effect,
    plan_id = :plan_id, origin_id = :origin_id
WHERE id = :id
