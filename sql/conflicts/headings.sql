-- The headings above some facts. Parameters: :ids as a JSON list
SELECT p.fact_id, p.context FROM json_each(:ids) wanted CROSS JOIN passages p ON p.fact_id = wanted.value
