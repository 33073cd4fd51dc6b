-- Take back the retirement of some statements, or make it hold again. Parameters: :ids as a JSON list, :undone
UPDATE retired_statements SET undone = :undone WHERE id IN (SELECT value FROM json_each(:ids))
