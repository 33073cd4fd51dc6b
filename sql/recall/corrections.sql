-- The old and the current wording of some superseded facts. Parameters: :ids as a JSON list
SELECT old.text, current.text, old.superseded_at
FROM json_each(:ids) wanted
CROSS JOIN facts old ON old.id = wanted.value
CROSS JOIN facts current ON current.id = old.current_id
