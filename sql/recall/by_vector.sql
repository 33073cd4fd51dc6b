-- The passages whose one-bit codes are nearest to a query's, as a JSON list.
-- Parameters: :scopes :threads :hidden_from :hidden_to :code :probes :seeds
WITH nearest AS (
    SELECT (
        SELECT json_group_array(passage_id) FROM (
            SELECT k.passage_id
            FROM (
                SELECT id FROM clusters WHERE scope_id = scope.value
                ORDER BY vec_distance_hamming(vec_bit(code), vec_bit(:code)) LIMIT :probes
            ) probed CROSS JOIN codes k ON k.cluster_id = probed.id
            WHERE k.passage_id NOT BETWEEN :hidden_from AND :hidden_to
              AND (:threads IS NULL OR k.passage_id >> 24 IN (SELECT value FROM json_each(:threads)))
            ORDER BY vec_distance_hamming(vec_bit(k.code), vec_bit(:code)) LIMIT :seeds
        )
    ) AS ids
    FROM json_each(:scopes) scope
)
SELECT json_group_array(found.value) FROM nearest CROSS JOIN json_each(ids) found
