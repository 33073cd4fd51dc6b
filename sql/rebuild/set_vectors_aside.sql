-- Copies each vector, under the text it was made from, to a table that lasts until take_vectors_back.sql.
-- Parameters: :keep, false to copy none
CREATE TEMP TABLE IF NOT EXISTS spare_vectors (
    digest INTEGER, context TEXT, vector BLOB, code BLOB, change_odds REAL, parts BLOB, PRIMARY KEY (digest, context)
);

CREATE TEMP VIEW IF NOT EXISTS restorable AS
SELECT p.id, p.scope_id, s.vector, s.code, s.change_odds, s.parts
FROM passages p JOIN spare_vectors s USING (digest, context)
WHERE p.embedded = 0;

INSERT OR IGNORE INTO spare_vectors
SELECT p.digest, p.context, v.vector, c.code, v.change_odds, v.parts
FROM vectors v
JOIN passages p ON p.id = v.passage_id
JOIN codes c ON (c.cluster_id, c.passage_id) = (v.cluster_id, v.passage_id)
WHERE :keep
