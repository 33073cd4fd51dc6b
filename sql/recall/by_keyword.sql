-- The passages that share the most telling keywords with a query.
-- Parameters: :scopes :terms :threads as JSON lists (:threads may be NULL), :hidden_from :hidden_to
--             :postings :seeds :speaker_word
-- One row: {passage id: share of the query's weight that it matches}, and the speakers the query names.
WITH
scope AS MATERIALIZED (
    SELECT s.id, s.shelf, s.passages FROM json_each(:scopes) CROSS JOIN scopes s ON s.id = value
),
named AS MATERIALIZED (
    SELECT n.term, n.speaker
    FROM scope CROSS JOIN json_each(:terms) CROSS JOIN speakers n ON n.scope_id = scope.id AND n.term = value
),
counted AS MATERIALIZED (
    SELECT c.scope_id, scope.shelf, c.term, c.passages
    FROM scope CROSS JOIN json_each(:terms)
    CROSS JOIN keyword_counts c ON c.scope_id = scope.id AND c.term = value
),
weighted AS MATERIALIZED (
    SELECT scope_id, shelf, term,
           ln(1 + ((SELECT sum(passages) FROM scope) + 1.0) / (sum(passages) OVER (PARTITION BY term) + 0.5))
               * iif(term IN (SELECT term FROM named), :speaker_word, 1) AS weight,
           passages,
           sum(passages) OVER (PARTITION BY shelf ORDER BY passages, term, scope_id) AS spent
    FROM counted
),
posting AS (
    SELECT w.shelf, found.value AS id, w.weight
    FROM weighted w CROSS JOIN json_each((
        SELECT json_group_array(rowid) FROM (
            SELECT rowid FROM keywords
            WHERE keywords MATCH '"' || w.scope_id || ':' || w.term || '"'
              AND rowid NOT BETWEEN :hidden_from AND :hidden_to
              AND (:threads IS NULL OR rowid >> 24 IN (SELECT value FROM json_each(:threads)))
            ORDER BY rowid DESC LIMIT :postings
        )
    )) found
    WHERE w.spent <= :postings OR w.spent = w.passages
),
matched AS (
    SELECT id, sum(weight) AS weight, row_number() OVER (PARTITION BY shelf ORDER BY sum(weight) DESC, id DESC) AS place
    FROM posting GROUP BY id
)
SELECT json_group_object(id, weight / (SELECT sum(weight) FROM (SELECT DISTINCT term, weight FROM weighted))),
       (SELECT json_group_array(DISTINCT speaker) FROM named)
FROM matched WHERE place <= :seeds
