-- For a search that is kept to some days: of each scope's newest passages in them, the best :seeds.
-- The other searches spend their budgets on all of time, so little of what they read may fall in a few days.
--
-- Parameters: :since :until; :scopes and :threads (or NULL) as JSON lists; :idfs and :query_idf from idf.sql;
--             :vector (int8, or NULL); :period_limit :seeds
-- One row:    the passage ids, as a JSON list
WITH term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 2 AS idf FROM json_each(:idfs)
)
SELECT json_group_array(found.value)
FROM json_each(:scopes) scope CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (
        SELECT id
        FROM (
            SELECT id, marks FROM passages
            WHERE scope_id = scope.value AND at >= :since AND at < :until
              AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
            ORDER BY at DESC LIMIT :period_limit
        ) dated
        ORDER BY (SELECT total(idf) FROM term WHERE instr(dated.marks, hash)) / max(:query_idf, 1) + coalesce((
            SELECT 1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector))
            FROM vectors WHERE passage_id = dated.id AND :vector IS NOT NULL
        ), 0) DESC, id DESC
        LIMIT :seeds
    )
)) found
