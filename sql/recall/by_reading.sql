-- The best of some passages that are few enough to read, and that the other searches would crowd out:
--   the newest facts, which were chosen by hand;
--   what each speaker that the query names has said lately;
--   the newest of the days that a search is kept to.
--
-- Parameters: :scopes :speakers and :threads (or NULL) as JSON lists; :idfs and :query_idf from idf.sql;
--             :vector (int8, or NULL); :since :until (or NULL); :hidden_from :hidden_to, a range of passage
--             ids to leave out; :fact_limit :recent_limit :period_limit :seeds
-- One row:    the passage ids, as a JSON list
WITH
term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 2 AS idf, value ->> 3 AS idf_in_chat FROM json_each(:idfs)
),
allowed AS NOT MATERIALIZED (
    SELECT * FROM passages WHERE :threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads))
),
pile (wanted, ids) AS (
    SELECT :seeds / 2, json_group_array(id) FROM (
        SELECT id FROM passages INDEXED BY passages_by_fact
        WHERE fact_id IS NOT NULL AND scope_id IN (SELECT value FROM json_each(:scopes))
          AND (:threads IS NULL OR id >> 24 IN (SELECT value FROM json_each(:threads)))
        ORDER BY fact_id DESC LIMIT :fact_limit
    )
    UNION ALL
    SELECT :seeds, (
        SELECT json_group_array(id) FROM (
            SELECT id FROM allowed
            WHERE scope_id = scope.value AND speaker = named.value AND id NOT BETWEEN :hidden_from AND :hidden_to
            ORDER BY id DESC LIMIT :recent_limit
        )
    ) FROM json_each(:speakers) named CROSS JOIN json_each(:scopes) scope
    UNION ALL
    SELECT :seeds, (
        SELECT json_group_array(id) FROM (
            SELECT id FROM allowed WHERE scope_id = scope.value AND at >= :since AND at < :until
            ORDER BY at DESC LIMIT :period_limit
        )
    ) FROM json_each(:scopes) scope WHERE :since IS NOT NULL
)
SELECT json_group_array(found.value)
FROM pile CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (
        SELECT p.id FROM json_each(pile.ids) CROSS JOIN passages p ON p.id = value
        ORDER BY (SELECT total(iif(p.origin = 'file', idf, idf_in_chat)) FROM term WHERE instr(p.marks, hash))
            / :query_idf + coalesce((
                SELECT 1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector))
                FROM vectors WHERE passage_id = p.id AND :vector IS NOT NULL
            ), 0) DESC, p.id DESC
        LIMIT :seeds
    )
)) found
WHERE found.key < wanted
