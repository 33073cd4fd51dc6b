-- The passages that share the most telling keywords with a query: the best :seeds of each scope.
--
-- A passage scores the summed idf of the query's terms that it has; passages are too short for term
-- frequency to add anything. The cost of a term is the number of passages that have it, so a budget of
-- :postings is spent on the rarest terms first, and the time does not grow with the store.
--
-- Parameters: :scopes and :threads (or NULL) as JSON lists; :idfs from idf.sql;
--             :hidden_from :hidden_to, a range of passage ids to leave out; :since :until, the time to
--             keep to (or NULL); :postings :seeds; :reply_seeds, for a scope of the assistant's replies
-- One row:    the passage ids, as a JSON list
WITH
term AS (
    SELECT s.id AS scope_id, '"' || s.id || ':' || c.term || '"' AS token, c.passages,
           t.value ->> iif(s.shelf = 'chat', 3, 2) AS idf,
           sum(c.passages) OVER (PARTITION BY s.id ORDER BY c.passages, c.term) AS spent
    FROM json_each(:scopes) scope CROSS JOIN scopes s ON s.id = scope.value CROSS JOIN json_each(:idfs) t
    CROSS JOIN keyword_counts c ON c.scope_id = s.id AND c.term = t.value ->> 0
),
-- Where even the rarest term is over the budget, its newest passages will do.
affordable AS MATERIALIZED (
    SELECT scope_id, token, idf, iif(spent <= :postings OR :threads IS NOT NULL, 0, coalesce((
        SELECT rowid FROM keywords WHERE keywords MATCH token ORDER BY rowid DESC LIMIT 1 OFFSET :postings
    ), 0)) AS first_id
    FROM term WHERE spent <= :postings OR spent = passages
)
SELECT json_group_array(found.value)
FROM json_each(:scopes) scope CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (SELECT id FROM (
        SELECT k.rowid AS id
        FROM affordable a CROSS JOIN keywords k
        WHERE a.scope_id = scope.value AND keywords MATCH a.token AND k.rowid >= a.first_id
          AND k.rowid NOT BETWEEN :hidden_from AND :hidden_to
          AND (:threads IS NULL OR k.rowid >> 24 IN (SELECT value FROM json_each(:threads)))
        GROUP BY k.rowid
        ORDER BY sum(a.idf) DESC, id DESC
        LIMIT iif(:since IS NULL, :seeds, -1)
    ) best  -- dates are looked up best first, and only until there are enough
    WHERE :since IS NULL OR (SELECT at >= :since AND at < :until FROM passages WHERE id = best.id) LIMIT :seeds)
)) found
WHERE found.key < :reply_seeds OR NOT (SELECT replies FROM scopes WHERE id = scope.value)
