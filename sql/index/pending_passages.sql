-- A thread's newest passages without a vector. Parameters: :thread :limit
SELECT p.id, p.digest, t.context, t.text, p.origin IN ('owner', 'person') AS is_persons
FROM passages p INDEXED BY passages_to_embed CROSS JOIN passage_texts t ON t.id = p.id
WHERE p.embedded = 0 AND p.id BETWEEN :thread << 24 AND ((:thread + 1) << 24) - 1
ORDER BY p.id DESC
LIMIT :limit
