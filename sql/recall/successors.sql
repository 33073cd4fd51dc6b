-- The passages of some facts, if they hold and the caller may see them. Parameters: :facts :scopes as JSON lists; :now
-- One row: the first columns of a `Candidate`
SELECT t.id, t.ref, t.text, t.context, t.shelf, t.origin, t.speaker, t.at, t.fact_id, t.path, t.line, p.digest
FROM json_each(:facts) fact CROSS JOIN passages p ON p.fact_id = fact.value CROSS JOIN passage_texts t ON t.id = p.id
WHERE p.scope_id IN (SELECT value FROM json_each(:scopes)) AND coalesce(p.valid_until > :now, TRUE)
