-- The last part of the ranking, after signals.sql and a fitted_….sql: the :limit likeliest candidates.
-- Past the first dozen, which `why` may show, each must have a probability of :least.
-- A candidate's share of all the odds, those of nothing included, is its chance of being any one piece of the
-- evidence. Its probability is that of being at least one of the pieces that the reply needs.
--
-- One row: a `Candidate`, and then the chance that any of them is needed
, total AS MATERIALIZED (
    SELECT odds_of_nothing, pieces, (SELECT total(odds) FROM weighed WHERE NOT only_asks) + odds_of_nothing AS odds
    FROM weighed_prompt
),
likeliest AS MATERIALIZED (
    SELECT id, min(weighed.odds * iif(only_asks, 0.001, 1) / total.odds, 1) AS share
    FROM total, weighed ORDER BY share DESC, id DESC LIMIT :limit
),
judged AS NOT MATERIALIZED (
    SELECT *, ln(share + 0.01) AS log_share, 1 - pow(1 - share, pieces) AS probability
    FROM total CROSS JOIN prompt CROSS JOIN signal CROSS JOIN likeliest USING (id)
    WHERE probability >= :least OR id IN (SELECT id FROM likeliest LIMIT 12)
)
SELECT id, t.ref, t.text, t.context, t.shelf, t.origin, t.speaker, t.at, t.fact_id, t.path, t.line,
    (SELECT digest FROM passages WHERE id = t.id), is_history, only_asks, coverage, similarity,
    -- The bits of `Ground`, in engine/recall/ranking.py.
    (coverage > 0) + 2 * (max(similarity, in_part) >= 0.2) + 4 * (max(follows, precedes, follows_two) >= 0.3)
        + 8 * is_named + 16 * (on_the_day > 0) + 32 * (suits >= 0.4) + 64 * (replaces > 0.6)
        + 128 * (answers >= 0.3),
    -- Whatever the fit says, these must not be lost: a fair match with the best one's words, and a likely change.
    is_related OR related.keywords * max(coverage, similarity) > 0.24 OR replaces > 0.6,
    replaces, probability, 1 - odds_of_nothing / odds
FROM related CROSS JOIN passage_texts t USING (id)
ORDER BY share DESC, id DESC
