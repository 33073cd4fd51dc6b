-- What the speakers that a query names have said on its subject: of each one's newest passages in
-- a scope, the best :seeds. In a large store the other searches are crowded by everybody else.
--
-- Parameters: :scopes :speakers and :threads (or NULL) as JSON lists; :idfs and :query_idf from
--             idf.sql; :vector (int8, or NULL); :hidden_from :hidden_to, a range of passage ids to
--             leave out; :recent_limit :seeds
-- One row:    the passage ids, as a JSON list
WITH term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 3 AS idf FROM json_each(:idfs)
)
SELECT json_group_array(found.value)
FROM json_each(:scopes) scope CROSS JOIN json_each(:speakers) named CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (
        SELECT id
        FROM (
            SELECT id, marks FROM passages
            WHERE scope_id = scope.value AND speaker = named.value AND id NOT BETWEEN :hidden_from AND :hidden_to
              AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
            ORDER BY id DESC LIMIT :recent_limit
        ) said
        ORDER BY (SELECT total(idf) FROM term WHERE instr(said.marks, hash)) / max(:query_idf, 1) + coalesce((
            SELECT 1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector))
            FROM vectors WHERE passage_id = said.id AND :vector IS NOT NULL
        ), 0) DESC, id DESC
        LIMIT :seeds
    )
)) found
