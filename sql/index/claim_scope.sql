-- Counts :added new passages in a scope, which is created if need be. Returns its id.
-- Parameters: :agent :workspace :audience :shelf :added
INSERT INTO scopes (agent, workspace, audience, shelf, passages)
VALUES (:agent, :workspace, :audience, :shelf, :added)
ON CONFLICT DO UPDATE SET passages = passages + :added
RETURNING id
