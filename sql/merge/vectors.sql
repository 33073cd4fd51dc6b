-- Passages that wait for a vector, each with the one that the other home made of the same text, if it did.
-- Parameters: :after (a passage's id) :most
SELECT p.id, p.digest, c.code, v.*
FROM (SELECT * FROM main.passages WHERE embedded = 0 AND id > :after ORDER BY id LIMIT :most) p
LEFT JOIN theirs.vectors v ON v.passage_id = (
    SELECT t.id FROM theirs.passages t JOIN theirs.vectors ON passage_id = t.id
    WHERE t.digest = p.digest AND t.context = p.context LIMIT 1
)
LEFT JOIN theirs.codes c ON (c.cluster_id, c.passage_id) = (v.cluster_id, v.passage_id)
ORDER BY p.id
