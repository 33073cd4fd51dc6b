-- Of the passages that lie aside from a prompt, those likeliest to be of use: as a change to what it asks about,
-- or as a taste that bears on a request.
--
-- Parameters: :aside, a JSON list of ids, and :direction, the vector that found them; :wants_advice :changes
-- One row:    the passage ids, as a JSON list
SELECT json_group_array(passage_id) FROM (
    SELECT passage_id FROM json_each(:aside) CROSS JOIN vectors ON passage_id = value
    ORDER BY vec_distance_cosine(vec_int8(vector), vec_int8(:direction))
        - 0.03 * min(coalesce(change_odds, 0), 3) * (1 - pow(:wants_advice, 2))
    LIMIT :changes
)
