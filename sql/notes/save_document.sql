-- Store the latest version of a file. It keeps its id, so refs into it stay good.
-- :workspace, :path, :stamp, :digest, :agent, :audience, :content
INSERT INTO documents (id, workspace, path, stamp, digest, agent, audience, content)
VALUES ((SELECT id FROM documents WHERE workspace = :workspace AND path = :path),
        :workspace, :path, :stamp, :digest, :agent, :audience, :content)
ON CONFLICT (id) DO UPDATE
SET (stamp, digest, agent, audience, content) = (:stamp, :digest, :agent, :audience, :content)
RETURNING id
