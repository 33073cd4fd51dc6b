-- The speakers that a query names, each with the term that names them. Parameters: :scopes :terms as JSON lists
SELECT DISTINCT n.speaker, n.term
FROM json_each(:scopes) scope CROSS JOIN json_each(:terms) term
CROSS JOIN speakers n ON n.scope_id = scope.value AND n.term = term.value
