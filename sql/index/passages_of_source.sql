-- The passages of a document or a summary, in order. Parameters: :source
SELECT p.id, s.agent, s.workspace, s.audience, s.shelf, p.speaker, p.context, p.text
FROM threads t
CROSS JOIN scopes s ON s.id = t.scope_id
CROSS JOIN passages p ON p.id BETWEEN t.id << 24 AND (t.id << 24) + t.next_offset - 1
WHERE t.source = :source
ORDER BY p.id
