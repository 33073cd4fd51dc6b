-- Pairs of facts on one subject, of which the later reads as a change. It works in any language of the model's.
--
-- Parameters: :ids, a JSON list of facts from the earliest to the latest; a null only holds a place
--             :subjects, a JSON list of probes, and :change, one more; each is [direction in hex, scale, bias]
--             :log_odds :cosine, the least that count; :latest, how many of the changes to follow up
-- One row:    the places in :ids of an earlier fact and a later one
WITH
subject AS MATERIALIZED (
    SELECT key AS id, unhex(value ->> 0) AS direction, value ->> 1 AS scale, value ->> 2 AS bias
    FROM json_each(:subjects)
),
fact AS MATERIALIZED (
    SELECT wanted.key AS place, v.vector, s.id AS subject,
           max(s.bias + s.scale * (1 - vec_distance_cosine(vec_int8(s.direction), vec_int8(v.vector)))) AS log_odds
    FROM json_each(:ids) wanted
    CROSS JOIN passages p ON p.fact_id = wanted.value
    CROSS JOIN vectors v ON v.passage_id = p.id
    CROSS JOIN subject s
    GROUP BY wanted.key HAVING log_odds > :log_odds
),
change AS MATERIALIZED (
    SELECT * FROM fact
    WHERE (:change ->> 2) + (:change ->> 1)
          * (1 - vec_distance_cosine(vec_int8(unhex(:change ->> 0)), vec_int8(vector))) > :log_odds
    ORDER BY place DESC LIMIT :latest
)
-- Each change is set against the one earlier fact that is most like it.
SELECT earlier, later FROM (
    SELECT fact.place AS earlier, change.place AS later,
           max(1 - vec_distance_cosine(vec_int8(fact.vector), vec_int8(change.vector))) AS cosine
    FROM change JOIN fact ON fact.subject = change.subject AND fact.place < change.place
    GROUP BY change.place
)
WHERE cosine > :cosine
