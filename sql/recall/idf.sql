-- How telling each of a query's terms is: BM25's idf over all that the caller may see, in hundredths.
--
-- Parameters: :terms as {term: its hash, in hex}; and as JSON lists :scopes, :names (the terms that name a
--             speaker) and :respellings (the terms that stand in for one that memory lacks)
-- One row:    the terms that memory has, rarest first, as [[term, hash, idf, idf in a chat], …];
--             the idf of the whole query, terms never seen included; the idf of a term seen only once
WITH
searched AS MATERIALIZED (
    SELECT total(s.passages) AS passages FROM json_each(:scopes) CROSS JOIN scopes s ON s.id = value
),
counted AS MATERIALIZED (
    SELECT t.key AS term, t.value AS hash, t.key IN (SELECT value FROM json_each(:names)) AS is_name, (
        SELECT total(c.passages)
        FROM json_each(:scopes) scope CROSS JOIN keyword_counts c ON c.scope_id = scope.value AND c.term = t.key
    ) AS passages
    FROM json_each(:terms) t
),
term AS (
    SELECT *, CAST(100 * ln(1 + (SELECT passages FROM searched) / max(passages, 1)) AS INTEGER) AS idf
    FROM counted
    -- In unspaced scripts most pairs of characters straddle two words, so an unknown one means nothing.
    WHERE passages > 0 OR NOT (length(term) = 2 AND unicode(term) >= 0x0E00)
)
-- In a chat, a speaker's name is mostly what others call them. It says little of the subject.
SELECT json_group_array(json_array(term, hash, idf, iif(is_name, idf / 10, idf))
                        ORDER BY is_name, idf DESC, term) FILTER (WHERE passages > 0),
       total(idf) FILTER (WHERE NOT is_name AND term NOT IN (SELECT value FROM json_each(:respellings))),
       100 * ln(1 + (SELECT passages FROM searched))
FROM term
