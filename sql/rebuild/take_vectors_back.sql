-- Gives each new passage the vector that its text had. They share one cluster a scope until it is retrained.
INSERT INTO clusters (scope_id, code, centroid)
SELECT scope_id, code, vector FROM restorable GROUP BY scope_id;

INSERT INTO vectors (passage_id, cluster_id, vector, change_odds, parts)
SELECT r.id, c.id, r.vector, r.change_odds, r.parts FROM restorable r JOIN clusters c USING (scope_id);

INSERT INTO codes (cluster_id, passage_id, code)
SELECT c.id, r.id, r.code FROM restorable r JOIN clusters c USING (scope_id);

UPDATE passages SET embedded = 1 WHERE id IN (SELECT id FROM restorable);
DROP VIEW restorable;
DROP TABLE spare_vectors
