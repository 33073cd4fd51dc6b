-- The remarks to link next, in the order in which they were made. Parameters: :limit
SELECT r.id, substr(t.text, r.start + 1, r.length), t.at, r.box, r.planned, r.moved, r.cancelled, r.done
FROM plan_remarks r
CROSS JOIN passage_texts t ON t.id = r.passage_id
WHERE NOT r.is_linked
ORDER BY r.at, r.passage_id, r.start
LIMIT :limit
