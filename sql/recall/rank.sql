-- Scores the passages that the keyword and vector searches found.
WITH
seed AS MATERIALIZED (
    SELECT id, max(keyword) AS keyword FROM (
        SELECT CAST(key AS INTEGER) AS id, value AS keyword FROM json_each(:by_keyword)
        UNION ALL SELECT value, 0.0 FROM json_each(:by_vector)
    ) GROUP BY id
),
measured AS MATERIALIZED (
    SELECT seed.id, keyword, iif(:vector IS NULL OR v.vector IS NULL, 0.0,
        1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(:vector))) AS cosine
    FROM seed LEFT JOIN vectors v ON v.passage_id = seed.id
)
SELECT p.id, t.ref, t.text, p.context, t.shelf, p.origin, p.speaker, p.at, p.part,
       coalesce(p.valid_until <= :now, 0), d.path, p.line, p.fact_id,
       keyword + 2 * cosine + p.prior - 0.2 * (p.origin = 'assistant') - 0.3 * p.asks AS score, keyword, cosine
FROM measured m CROSS JOIN passages p ON p.id = m.id CROSS JOIN passage_texts t ON t.id = p.id
LEFT JOIN documents d ON d.id = p.document_id
WHERE (:include_history OR coalesce(p.valid_until > :now, 1)) AND (:as_of IS NULL OR coalesce(p.at <= :as_of, 1))
ORDER BY score DESC, p.id LIMIT :limit
