-- The text of the passages that a packet left out, where memory still has those very words.
-- Parameters: :judged, a packet's `candidates`
SELECT t.ref, p.digest, t.text
FROM json_each(:judged) judged
CROSS JOIN passages p ON p.digest = judged.value ->> 4
CROSS JOIN passage_texts t ON t.id = p.id AND t.ref = judged.value ->> 0
