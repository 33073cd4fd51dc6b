-- Of the newest facts, the best. They were chosen by hand, and years of daily notes would crowd them out.
--
-- Parameters: :scopes and :threads (or NULL) as JSON lists; :idfs and :query_idf from idf.sql;
--             :vector (int8, or NULL); :fact_limit :seeds
-- One row:    the passage ids, as a JSON list
WITH term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 2 AS idf FROM json_each(:idfs)
)
SELECT json_group_array(id) FROM (
    SELECT id
    FROM (
        SELECT id, marks FROM passages INDEXED BY passages_by_fact
        WHERE fact_id IS NOT NULL AND scope_id IN (SELECT value FROM json_each(:scopes))
          AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
        ORDER BY fact_id DESC LIMIT :fact_limit
    ) fact
    ORDER BY (SELECT total(idf) FROM term WHERE instr(fact.marks, hash)) / max(:query_idf, 1) + coalesce((
        SELECT 1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector))
        FROM vectors WHERE passage_id = fact.id AND :vector IS NOT NULL
    ), 0) DESC, id DESC
    LIMIT :seeds / 2
)
