-- Some passages' words, and when, where and by whom they were said. Facts that are history are left out.
-- Parameters: :ids as a JSON list
SELECT t.id, t.text, coalesce(t.at, f.first_seen_at), t.audience, iif(f.id IS NULL, t.origin, 'fact'), p.message_id
FROM json_each(:ids) wanted
CROSS JOIN passage_texts t ON t.id = wanted.value
CROSS JOIN passages p ON p.id = t.id
LEFT JOIN facts f ON f.id = p.fact_id
WHERE f.archived IS NOT TRUE
