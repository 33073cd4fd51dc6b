-- A row if a scope already has a passage with this text. Parameters: :agent :audience :digest
SELECT 1
FROM passages p CROSS JOIN scopes s ON s.id = p.scope_id
WHERE p.digest = :digest AND s.agent = :agent AND s.audience = :audience AND s.shelf = 'chat'
LIMIT 1
