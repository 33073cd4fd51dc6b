-- The passages that share the most telling keywords with a query: the best :seeds of each scope.
--
-- A passage scores the summed rarity (BM25's idf) of the query's terms that it has; passages are too short
-- for term frequency to add anything. The cost of a term is the number of passages that have it, so a
-- budget of :postings is spent on the rarest terms first, and the time does not grow with the store.
--
-- Parameters: :scopes :terms :names (the terms that name a speaker) and :threads (or NULL) as JSON lists;
--             :hidden_from :hidden_to, a range of passage ids to leave out; :postings :seeds
-- One row:    {passage id: rarity matched}; the rarity of the whole query, terms never seen included;
--             the terms found, rarest first
WITH
scope AS MATERIALIZED (
    SELECT s.id, s.shelf, s.passages FROM json_each(:scopes) CROSS JOIN scopes s ON s.id = value
),
counted AS MATERIALIZED (
    SELECT value AS term, (
        SELECT total(c.passages)
        FROM scope CROSS JOIN keyword_counts c ON c.scope_id = scope.id AND c.term = value
    ) AS passages
    FROM json_each(:terms)
),
term AS MATERIALIZED (
    SELECT term, CAST(100 * ln(1 + (SELECT total(passages) FROM scope) / max(passages, 1)) AS INTEGER) AS rarity
    FROM counted
    -- In unspaced scripts most pairs of characters straddle two words, so an unknown one means nothing.
    WHERE passages > 0 OR NOT (length(term) = 2 AND unicode(term) >= 0x0E00)
),
lookup AS MATERIALIZED (
    SELECT scope.id AS scope_id, t.term, '"' || scope.id || ':' || t.term || '"' AS token, c.passages,
           -- In a chat, a speaker's name is mostly what others call them. It says little of the subject.
           iif(scope.shelf = 'chat' AND t.term IN (SELECT value FROM json_each(:names)), t.rarity / 10, t.rarity) AS rarity,
           sum(c.passages) OVER (PARTITION BY scope.id ORDER BY c.passages, t.term) AS spent
    FROM scope CROSS JOIN term t CROSS JOIN keyword_counts c ON c.scope_id = scope.id AND c.term = t.term
),
best AS (
    SELECT (
        SELECT json_group_object(id, rarity) FROM (
            SELECT k.rowid AS id, sum(l.rarity) AS rarity
            FROM lookup l CROSS JOIN keywords k
            WHERE l.scope_id = scope.id AND keywords MATCH l.token
              AND (l.spent <= :postings OR l.spent = l.passages)
              -- Where even the rarest term is over the budget, its newest passages will do.
              AND k.rowid >= iif(l.spent <= :postings OR :threads IS NOT NULL, 0, coalesce((
                  SELECT rowid FROM keywords WHERE keywords MATCH l.token
                  ORDER BY rowid DESC LIMIT 1 OFFSET :postings
              ), 0))
              AND k.rowid NOT BETWEEN :hidden_from AND :hidden_to
              AND (:threads IS NULL OR k.rowid >> 24 IN (SELECT value FROM json_each(:threads)))
            GROUP BY k.rowid
            ORDER BY rarity DESC, id DESC
            LIMIT :seeds
        )
    ) AS matches
    FROM scope
)
SELECT (SELECT json_group_object(key, value) FROM best CROSS JOIN json_each(matches)),
       (SELECT total(rarity) FROM term WHERE term NOT IN (SELECT value FROM json_each(:names))),
       (SELECT json_group_array(term) FROM (SELECT DISTINCT term FROM lookup ORDER BY rarity DESC))
