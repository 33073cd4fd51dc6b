-- How telling each of a query's terms is: BM25's idf over all that the caller may see, in hundredths.
--
-- Parameters: :scopes and :names (the terms that name a speaker) as JSON lists; :terms as {term: its mark, in hex}
-- One row:    the terms that memory has, rarest first, as [[term, mark, rarity, rarity in a chat], …];
--             the rarity of the whole query, terms never seen included
WITH
counted AS MATERIALIZED (
    SELECT t.key AS term, t.value AS mark, t.key IN (SELECT value FROM json_each(:names)) AS is_name, (
        SELECT total(c.passages)
        FROM json_each(:scopes) scope CROSS JOIN keyword_counts c ON c.scope_id = scope.value AND c.term = t.key
    ) AS passages
    FROM json_each(:terms) t
),
term AS (
    SELECT *, CAST(100 * ln(1 + (
        SELECT total(s.passages) FROM json_each(:scopes) CROSS JOIN scopes s ON s.id = value
    ) / max(passages, 1)) AS INTEGER) AS rarity
    FROM counted
    -- In unspaced scripts most pairs of characters straddle two words, so an unknown one means nothing.
    WHERE passages > 0 OR NOT (length(term) = 2 AND unicode(term) >= 0x0E00)
)
-- In a chat, a speaker's name is mostly what others call them. It says little of the subject.
SELECT json_group_array(json_array(term, mark, rarity, iif(is_name, rarity / 10, rarity))
                        ORDER BY is_name, rarity DESC, term) FILTER (WHERE passages > 0),
       total(rarity) FILTER (WHERE NOT is_name)
FROM term
