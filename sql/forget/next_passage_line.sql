-- Where a document's next passage starts after a line, or NULL. Parameters: :document_id :line
SELECT min(p.line)
FROM threads t
CROSS JOIN passages p ON p.id BETWEEN t.id << 24 AND (t.id << 24) + t.next_offset - 1
WHERE t.source = 'document:' || :document_id AND p.line > :line
