-- The passages whose one-bit codes are nearest to a query's: the best :seeds of each scope.
--
-- Parameters: :clusters, for each scope a list of those to read, and :threads (or NULL), as JSON lists;
--             :hidden_from :hidden_to, a range of passage ids to leave out; :code, the query's signs;
--             :since :until, the time to keep to (or NULL); :seeds
-- One row:    the passage ids, as a JSON list
SELECT json_group_array(found.value)
FROM json_each(:clusters) scope CROSS JOIN json_each((
    SELECT json_group_array(passage_id) FROM (
        SELECT k.passage_id FROM json_each(scope.value) probed CROSS JOIN codes k ON k.cluster_id = probed.value
        WHERE k.passage_id NOT BETWEEN :hidden_from AND :hidden_to
          AND (:threads IS NULL OR k.passage_id >> 24 IN (SELECT value FROM json_each(:threads)))
          AND (:since IS NULL OR (SELECT at >= :since AND at < :until FROM passages WHERE id = k.passage_id))
        ORDER BY vec_distance_hamming(vec_bit(k.code), vec_bit(:code)) LIMIT :seeds
    )
)) found
