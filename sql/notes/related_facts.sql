-- The facts that a new statement may repeat, correct or resemble. The cost does not grow with their number.
--
-- Parameters: :workspace, and the statement's :fingerprint :key :title :circles and :terms (JSON lists);
--             :postings, how many keyword matches to read; :most, how many alike and how many recent facts
-- One row:    a fact's id
WITH
term AS (
    SELECT '"' || s.id || ':' || c.term || '"' AS token, c.passages,
           sum(c.passages) OVER (ORDER BY c.passages, c.term, s.id) AS spent
    FROM scopes s CROSS JOIN json_each(:terms) t
    CROSS JOIN keyword_counts c ON c.scope_id = s.id AND c.term = t.value
    WHERE s.workspace = :workspace AND s.shelf = 'notes'
),
affordable AS MATERIALIZED (
    SELECT token, passages FROM term WHERE spent <= :postings
),
alike AS (
    SELECT p.fact_id AS id
    FROM affordable a CROSS JOIN keywords k CROSS JOIN passages p ON p.id = k.rowid
    WHERE keywords MATCH a.token AND p.fact_id IS NOT NULL
    GROUP BY p.fact_id ORDER BY sum(1.0 / a.passages) DESC LIMIT :most
),
recent AS (
    SELECT id FROM facts WHERE +workspace = :workspace ORDER BY id DESC LIMIT :most
),
found AS (
    SELECT id FROM alike
    UNION SELECT id FROM recent
    UNION SELECT id FROM facts WHERE workspace = :workspace AND fingerprint = :fingerprint
    UNION SELECT id FROM facts WHERE workspace = :workspace AND key = :key
    UNION SELECT id FROM facts WHERE :title IS NOT NULL AND workspace = :workspace AND title = :title COLLATE NOCASE
)
SELECT f.id
FROM found CROSS JOIN facts f ON f.id = found.id
WHERE coalesce(f.guild, '') IN (SELECT value FROM json_each(:circles))
  AND f.document_id IS NOT NULL AND NOT f.archived
