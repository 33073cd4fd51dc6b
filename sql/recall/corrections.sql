-- Which of some passages have been corrected: superseded facts, and messages that the owner corrected.
-- Parameters: :ids as a JSON list
-- One row:    the passage's id, the old wording, the current wording, and when it was corrected
WITH passage AS MATERIALIZED (
    SELECT p.id, p.fact_id, p.message_id FROM json_each(:ids) wanted CROSS JOIN passages p ON p.id = wanted.value
)
SELECT p.id, old.text, current.text, old.superseded_at
FROM passage p
CROSS JOIN facts old ON old.id = p.fact_id
CROSS JOIN facts current ON current.id = old.current_id
UNION ALL
SELECT p.id, m.text, current.text, max(f.first_seen_at, m.at)
FROM passage p
CROSS JOIN corrected_messages c ON c.message_id = p.message_id
CROSS JOIN messages m ON m.id = c.message_id
CROSS JOIN facts f ON f.id = c.fact_id AND f.document_id IS NOT NULL
CROSS JOIN facts current ON current.id = coalesce(f.current_id, f.id)
