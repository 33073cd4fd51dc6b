-- How near each part of some passages is to the prompt. Parameters: :ids as a JSON list, :vector (or NULL)
-- Each row: a passage's id, and a cosine for each of its parts as a JSON list
SELECT passage_id, (
    SELECT json_group_array(
        1 - vec_distance_cosine(vec_int8(substr(parts, 1 + key * length(vector), length(vector))), vec_int8(:vector))
    ) FROM json_each('[1, 2, 3, 4, 5, 6, 7, 8]') WHERE key * length(vector) < length(parts)
)
FROM vectors WHERE passage_id IN (SELECT value FROM json_each(:ids)) AND :vector IS NOT NULL
