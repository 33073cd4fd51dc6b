-- An agent's scopes that hold passages. Viewer.may_see picks the caller's, and later steps read only those.
-- Parameters: :agent :workspace, :shelves as a JSON list
SELECT id, agent, audience, replies
FROM scopes
WHERE agent IN (:agent, '*')
  AND workspace IN ('', :workspace)
  AND shelf IN (SELECT value FROM json_each(:shelves))
  AND passages > 0
