-- The passages to read next, newest first. Parameters: :limit
-- One row: id, digest, audience, time, whether it is a note's, whether a fact's, headings and text
SELECT p.id, p.digest, t.audience, p.at, p.origin = 'file', p.fact_id IS NOT NULL, p.context, t.text
FROM (SELECT passage_id FROM plans_to_read ORDER BY at DESC LIMIT :limit) unread
CROSS JOIN passages p ON p.id = unread.passage_id
CROSS JOIN passage_texts t ON t.id = p.id
