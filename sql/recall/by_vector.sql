-- The passages whose one-bit codes are nearest to a query's: the best :seeds of each scope.
-- Only the :probes nearest clusters are read. They are shortlisted by their own codes, then picked in int8.
--
-- Parameters: :scopes and :threads (or NULL) as JSON lists; :hidden_from :hidden_to, a range of passage
--             ids to leave out; :vector (int8) and :code (its signs); :since :until, the time to
--             keep to (or NULL); :probes :seeds
-- One row:    the passage ids, as a JSON list
WITH nearest AS (
    SELECT (
        SELECT json_group_array(passage_id) FROM (
            SELECT k.passage_id
            FROM (
                SELECT c.id
                FROM (
                    SELECT id FROM clusters WHERE scope_id = scope.value
                    ORDER BY vec_distance_hamming(vec_bit(code), vec_bit(:code)) LIMIT 3 * :probes
                ) shortlist CROSS JOIN clusters c ON c.id = shortlist.id
                ORDER BY vec_distance_cosine(vec_int8(c.centroid), vec_int8(:vector)) LIMIT :probes
            ) probed CROSS JOIN codes k ON k.cluster_id = probed.id
            WHERE k.passage_id NOT BETWEEN :hidden_from AND :hidden_to
              AND (:threads IS NULL OR k.passage_id >> 24 IN (SELECT value FROM json_each(:threads)))
              AND (:since IS NULL OR (SELECT at >= :since AND at < :until FROM passages WHERE id = k.passage_id))
            ORDER BY vec_distance_hamming(vec_bit(k.code), vec_bit(:code)) LIMIT :seeds
        )
    ) AS ids
    FROM json_each(:scopes) scope
)
SELECT json_group_array(found.value) FROM nearest CROSS JOIN json_each(ids) found
