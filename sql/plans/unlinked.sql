-- The remarks to link next, in the order in which they were made. Parameters: :limit
-- One row: see _Remark in engine/learn/plans/linking.py. After half an hour, "it" is not what was said before.
SELECT r.id, substr(t.text, r.start + 1, r.length), t.at, r.box, r.signs, r.subject IS NOT NULL,
       coalesce((SELECT text FROM passage_texts WHERE id = t.id - 1 AND origin != 'file' AND at > t.at - 1800000), '')
FROM plan_remarks r
CROSS JOIN passage_texts t ON t.id = r.passage_id
WHERE NOT r.is_linked
ORDER BY r.at, r.passage_id, r.start
LIMIT :limit
