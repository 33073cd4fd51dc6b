-- The facts that correct some messages, each followed to its newest value. Parameters: :ids as a JSON list
SELECT c.message_id, coalesce(f.current_id, f.id)
FROM json_each(:ids) wanted
CROSS JOIN corrected_messages c ON c.message_id = wanted.value
CROSS JOIN facts f ON f.id = c.fact_id AND f.document_id IS NOT NULL
