-- The words of the item that a change settled, for as long as memory holds them. Parameters: :audit_id
SELECT substr(t.text, r.start + 1, r.length)
FROM audit
CROSS JOIN plan_remarks r ON r.key = audit.ruling ->> '$[1].key'
CROSS JOIN passage_texts t ON t.id = r.passage_id
WHERE audit.id = :audit_id AND audit.ruling ->> 0 = 'plans/rule'
LIMIT 1
