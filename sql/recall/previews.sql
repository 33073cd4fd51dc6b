-- The ref and text of some passages. Parameters: :ids as a JSON list
SELECT t.id, t.ref, t.text FROM json_each(:ids) wanted CROSS JOIN passage_texts t ON t.id = wanted.value
