-- One row: whether some passages speak of any plan, and whether a little reading could end one in them.
-- Parameters: :passages, a JSON list; :few, the most unread passages that count as a little
SELECT EXISTS (SELECT 1 FROM json_each(:passages) CROSS JOIN plan_remarks ON passage_id = value),
    (SELECT count(*) FROM (SELECT 1 FROM plans_to_read LIMIT :few + 1)) <= :few AND EXISTS (
        SELECT 1 FROM json_each(:passages)
        WHERE value IN (SELECT passage_id FROM plans_to_read)
           OR EXISTS (SELECT 1 FROM plan_remarks WHERE passage_id = value AND (origin_id NOTNULL OR NOT is_linked))
    )
