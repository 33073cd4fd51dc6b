-- Files a passage's vector under the nearest cluster of its scope, starting one if there is none.
-- Does nothing if the passage went, or was embedded, while its vector was being made.
-- Parameters: :id :digest :vector (int8) :code (its signs) :change_odds :parts (or NULL)
INSERT INTO clusters (scope_id, code, centroid)
SELECT scope_id, :code, :vector FROM passages p
WHERE id = :id AND NOT EXISTS (SELECT 1 FROM clusters WHERE scope_id = p.scope_id);

INSERT INTO vectors (passage_id, cluster_id, vector, change_odds, parts)
SELECT p.id, (
    SELECT c.id
    FROM (
        SELECT id FROM clusters WHERE scope_id = p.scope_id
        ORDER BY vec_distance_hamming(vec_bit(code), vec_bit(:code)) LIMIT 8
    ) near CROSS JOIN clusters c ON c.id = near.id
    ORDER BY vec_distance_cosine(vec_int8(c.centroid), vec_int8(:vector)) LIMIT 1
), :vector, :change_odds, :parts
FROM passages p
WHERE p.id = :id AND p.digest = :digest AND p.embedded = 0;

INSERT INTO codes (cluster_id, passage_id, code)
SELECT cluster_id, passage_id, :code FROM vectors WHERE passage_id = :id AND changes() = 1;

UPDATE passages SET embedded = 1 WHERE id = :id AND changes() = 1
