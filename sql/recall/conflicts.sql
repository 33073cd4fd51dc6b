-- Both sides of the open conflicts over some facts, if the caller may see both.
--
-- Parameters: :facts (ids) and :scopes as JSON lists; :now
-- One row:    the conflict's ref; the id, time and text of one side, the earlier first
WITH
conflict AS MATERIALIZED (
    SELECT c.* FROM json_each(:facts) fact CROSS JOIN open_conflicts c ON c.earlier_id = fact.value
    UNION SELECT c.* FROM json_each(:facts) fact CROSS JOIN open_conflicts c ON c.later_id = fact.value
),
visible AS NOT MATERIALIZED (
    SELECT fact_id FROM passages
    WHERE scope_id IN (SELECT value FROM json_each(:scopes)) AND coalesce(valid_until > :now, TRUE)
)
SELECT c.ref, f.id, f.stated_at, f.text
FROM conflict c CROSS JOIN facts f ON f.id IN (c.earlier_id, c.later_id)
WHERE EXISTS (SELECT 1 FROM visible WHERE fact_id = c.earlier_id)
  AND EXISTS (SELECT 1 FROM visible WHERE fact_id = c.later_id)
ORDER BY c.id, f.id = c.later_id
