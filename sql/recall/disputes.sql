-- The facts that contradict some passages: the other side of an open conflict, or the owner's correction of a
-- message. Only those that the caller may see.
--
-- Parameters: :ids (of passages) and :scopes as JSON lists; :now
-- One row:    the conflict's or the message's ref; the ref, time and text of one fact
WITH
passage AS MATERIALIZED (
    SELECT p.fact_id, p.message_id FROM json_each(:ids) wanted CROSS JOIN passages p ON p.id = wanted.value
),
conflict AS MATERIALIZED (
    SELECT c.* FROM passage CROSS JOIN open_conflicts c ON c.earlier_id = passage.fact_id
    UNION SELECT c.* FROM passage CROSS JOIN open_conflicts c ON c.later_id = passage.fact_id
),
side AS (
    SELECT ref, 1 AS place, earlier_id AS fact_id, later_id AS other_id FROM conflict
    UNION SELECT ref, 2, later_id, earlier_id FROM conflict
    UNION SELECT 'm' || c.message_id, 1, coalesce(f.current_id, f.id), coalesce(f.current_id, f.id)
    FROM passage CROSS JOIN corrected_messages c ON c.message_id = passage.message_id
    CROSS JOIN facts f ON f.id = c.fact_id
),
visible AS NOT MATERIALIZED (
    SELECT fact_id FROM passages
    WHERE scope_id IN (SELECT value FROM json_each(:scopes)) AND coalesce(valid_until > :now, TRUE)
)
SELECT side.ref, 'f' || f.id, f.stated_at, f.text
FROM side CROSS JOIN facts f ON f.id = side.fact_id
WHERE EXISTS (SELECT 1 FROM visible WHERE fact_id = side.fact_id)
  AND EXISTS (SELECT 1 FROM visible WHERE fact_id = side.other_id)
ORDER BY side.ref, side.place, f.id
