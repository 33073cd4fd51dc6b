-- What a prompt and its best lines are about, for later_word.sql.
--
-- Parameters: :vector, the prompt's; as JSON lists :anchors (passage ids, best first), :scopes and
--             :subjects, of probes; :state, one more probe. A probe is [direction in hex, scale, bias]
-- One row:    the highest log-odds that an anchor says how something is, or NULL if none has a vector;
--             each subject's log-odds, as the mean of the prompt's and the best anchor's;
--             those of :scopes that hold people's words and notes, and not the assistant's replies
WITH
anchor AS MATERIALIZED (
    SELECT a.key AS place, v.vector FROM json_each(:anchors) a CROSS JOIN vectors v ON v.passage_id = a.value
),
subject AS MATERIALIZED (
    SELECT unhex(value ->> 0) AS direction, value ->> 1 AS scale, value ->> 2 AS bias FROM json_each(:subjects)
)
SELECT
    (SELECT max((:state ->> 2)
                + (:state ->> 1) * (1 - vec_distance_cosine(vec_int8(unhex(:state ->> 0)), vec_int8(vector))))
     FROM anchor),
    (SELECT json_group_array(bias + scale * (1 - (
                vec_distance_cosine(vec_int8(direction), vec_int8(:vector))
                + vec_distance_cosine(vec_int8(direction), vec_int8(best.vector))) / 2))
     FROM (SELECT vector FROM anchor ORDER BY place LIMIT 1) best CROSS JOIN subject),
    (SELECT json_group_array(s.id) FROM json_each(:scopes) CROSS JOIN scopes s ON s.id = value WHERE NOT replies)
