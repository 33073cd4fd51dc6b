-- Who may see a fact: the scope of its passages. No row if it has been removed. Parameters: :fact_id
SELECT s.workspace, s.agent, s.audience
FROM passages p
JOIN scopes s ON s.id = p.scope_id
WHERE p.fact_id = :fact_id
LIMIT 1
