-- The conflicts that hold a fact which is private to another agent. Parameters: :agent
SELECT c.id
FROM conflicts c CROSS JOIN facts f ON f.id IN (c.earlier_id, c.later_id)
WHERE f.scope = 'private' AND lower(f.agent) <> :agent
