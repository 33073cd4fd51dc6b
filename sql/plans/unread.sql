-- The passages to read next, newest first. Parameters: :limit, :pause in milliseconds
-- One row: id, digest, audience, time, whether it is a note's, whether a fact's, headings, text, and the passage
--          just before it in the chat, unless more than :pause lies between them
SELECT p.id, p.digest, t.audience, p.at, p.origin = 'file', p.fact_id IS NOT NULL, p.context, t.text,
       coalesce((SELECT text FROM passage_texts WHERE id = p.id - 1 AND origin != 'file' AND at > p.at - :pause), '')
FROM (SELECT passage_id FROM plans_to_read ORDER BY at DESC LIMIT :limit) unread
CROSS JOIN passages p ON p.id = unread.passage_id
CROSS JOIN passage_texts t ON t.id = p.id
