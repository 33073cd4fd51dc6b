-- The last part of the ranking, after signals.sql and a fitted_….sql: the :limit likeliest candidates.
-- A candidate's share of all the odds, those of nothing included, is its chance of being any one piece of the
-- evidence. Its probability is that of being at least one of the pieces that the reply needs.
--
-- One row: a `Candidate`, and then the chance that any of them is needed
, judged AS MATERIALIZED (
    SELECT *, odds * iif(only_asks, 0.001, 1) AS told FROM weighed ORDER BY told DESC, id DESC LIMIT :limit
),
total AS MATERIALIZED (
    SELECT odds_of_nothing, pieces, (SELECT total(odds) FROM weighed WHERE NOT only_asks) + odds_of_nothing AS odds
    FROM weighed_prompt
)
SELECT j.id, t.ref, t.text, t.context, t.shelf, t.origin, t.speaker, t.at, t.fact_id, t.path, t.line,
       (SELECT digest FROM passages WHERE id = j.id), j.is_history, j.only_asks, j.coverage, j.similarity, j.grounds, j.is_related,
       1 - pow(1 - j.told / max(total.odds, j.told), pieces), 1 - total.odds_of_nothing / total.odds
FROM total CROSS JOIN judged j CROSS JOIN passage_texts t ON t.id = j.id
ORDER BY j.told DESC, j.id DESC
