-- Counts :added new passages in a scope, which is created if need be. Returns its id.
-- Parameters: :agent :workspace :audience :shelf :replies :added
INSERT INTO scopes (agent, workspace, audience, shelf, replies, passages)
VALUES (:agent, :workspace, :audience, :shelf, :replies, :added)
ON CONFLICT DO UPDATE SET passages = passages + :added
RETURNING id
