-- A passage's ref and text and, in a file, its first line and that of the passage after it. Parameters: :id
SELECT t.ref, t.text, t.line, (
    SELECT min(later.line) FROM threads CROSS JOIN passages later
    WHERE threads.source = 'document:' || p.document_id
      AND later.id BETWEEN threads.id << 24 AND ((threads.id + 1) << 24) - 1 AND later.line > p.line
)
FROM passages p CROSS JOIN passage_texts t ON t.id = p.id
WHERE p.id = :id
