-- The speakers that a query names, each with the term that names them, in any of an agent's scopes.
-- Parameters: :agent, and :terms as a JSON list
SELECT n.scope_id, n.speaker, n.term
FROM scopes s CROSS JOIN json_each(:terms) term CROSS JOIN speakers n ON n.scope_id = s.id AND n.term = term.value
WHERE s.agent IN (:agent, '*')
