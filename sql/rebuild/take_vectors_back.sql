-- Gives each new passage the vector that its text had. They share one cluster a scope until it is retrained.
CREATE TEMP TABLE restored AS
SELECT p.id, p.scope_id, s.rowid AS spare
FROM passages p JOIN spare_vectors s USING (digest, context)
WHERE p.embedded = 0;

INSERT INTO clusters (scope_id, code, centroid)
SELECT r.scope_id, s.code, s.vector
FROM restored r JOIN spare_vectors s ON s.rowid = r.spare
GROUP BY r.scope_id;

INSERT INTO vectors (passage_id, cluster_id, vector)
SELECT r.id, c.id, s.vector
FROM restored r JOIN spare_vectors s ON s.rowid = r.spare JOIN clusters c ON c.scope_id = r.scope_id;

INSERT INTO codes (cluster_id, passage_id, code)
SELECT c.id, r.id, s.code
FROM restored r JOIN spare_vectors s ON s.rowid = r.spare JOIN clusters c ON c.scope_id = r.scope_id;

UPDATE passages SET embedded = 1 WHERE id IN (SELECT id FROM restored);
DROP TABLE restored;
DROP TABLE spare_vectors
