-- What some passages say. Parameters: :ids as a JSON list
SELECT t.id, t.scope_id, t.context, t.text
FROM json_each(:ids) wanted CROSS JOIN passage_texts t ON t.id = wanted.value
