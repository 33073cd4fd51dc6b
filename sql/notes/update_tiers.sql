-- Work out each fact's decay and tier by Mars's formulas. A row is a fact that changed.
-- Only searches count as use: a packet is the engine's own choice, and must not reinforce itself.
-- Decay has a floor, so age can reorder two answers but never hide the only one.
-- :now, and :refs as a JSON list, or NULL for every fact
WITH curves (category, half_life_days, beta, floor) AS (
    VALUES ('profile', 365, 0.8, 0.9), ('preference', 180, 1.0, 0.7), ('entity', 90, 1.0, 0.7),
           ('pattern', 120, 1.0, 0.6), ('case', 30, 1.2, 0.5), ('event', 14, 1.3, 0.5)
),
usage AS MATERIALIZED (
    SELECT id, category, importance,
           max(:now - coalesce(stated_at, first_seen_at), 0) / 86400000.0 AS age_days,
           (SELECT count(*) FROM access_log WHERE route = 'search' AND ref = 'f' || facts.id) AS uses
    FROM facts
    WHERE document_id IS NOT NULL AND (:refs IS NULL OR 'f' || id IN (SELECT value FROM json_each(:refs)))
),
decayed AS (
    SELECT id, uses, importance,
           round(max(floor,
                     0.5 * pow(0.5, pow(age_days / half_life_days, beta) / min(1 + 0.5 * ln(1 + uses), 3))
                     + 0.3 * (1 - exp(-uses / 5.0))
                     + 0.2 * importance), 2) AS decay
    FROM usage
    JOIN curves USING (category)
),
tiered AS (
    SELECT id, decay,
           CASE WHEN uses >= 10 AND decay >= 0.7 AND importance >= 0.8 THEN 'core'
                WHEN uses >= 3 THEN 'working'
                ELSE 'peripheral'
           END AS tier
    FROM decayed
)
UPDATE facts
SET decay = tiered.decay, tier = tiered.tier
FROM tiered
WHERE facts.id = tiered.id AND (facts.decay, facts.tier) <> (tiered.decay, tiered.tier)
RETURNING id
