-- The terms in memory that may be another spelling or form of a query's term that memory lacks.
-- They begin with the same two letters. engine/recall/spelling.py picks among them.
--
-- Parameters: :scopes and :terms as JSON lists; :most_unknown, how many unknown terms are looked up
-- One row:    an unknown term, and a known one
WITH unknown AS MATERIALIZED (
    SELECT t.value AS term FROM json_each(:terms) t
    WHERE NOT EXISTS (
        SELECT 1
        FROM json_each(:scopes) scope CROSS JOIN keyword_counts c ON c.scope_id = scope.value AND c.term = t.value
    )
    LIMIT :most_unknown
)
SELECT DISTINCT u.term, c.term
FROM unknown u CROSS JOIN json_each(:scopes) scope CROSS JOIN keyword_counts c
WHERE c.scope_id = scope.value AND c.term > substr(u.term, 1, 2) AND c.term < substr(u.term, 1, 2) || char(0x10FFFF)
  AND (substr(c.term, 1, 4) = substr(u.term, 1, 4)
       OR (substr(c.term, -1) = substr(u.term, -1) AND abs(length(c.term) - length(u.term)) <= 1))
