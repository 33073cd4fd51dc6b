-- The passages from the days that a query names: the first :seeds of each scope and period.
--
-- Parameters: :scopes :threads (or NULL) and :periods, as [[from, to], …], as JSON lists;
--             :hidden_from :hidden_to, a range of passage ids to leave out; :seeds
-- One row:    the passage ids, as a JSON list
SELECT json_group_array(found.value)
FROM json_each(:scopes) scope CROSS JOIN json_each(:periods) period CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (
        SELECT id FROM passages
        WHERE scope_id = scope.value AND at >= period.value ->> 0 AND at < period.value ->> 1
          AND part = 0 AND id NOT BETWEEN :hidden_from AND :hidden_to
          AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
        ORDER BY at LIMIT :seeds
    )
)) found
