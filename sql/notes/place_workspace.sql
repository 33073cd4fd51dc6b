-- Note where a workspace is now.
-- :id, :path, :seen_from
INSERT INTO workspaces (id, path, seen_from) VALUES (:id, :path, :seen_from)
ON CONFLICT (id) DO UPDATE SET path = :path, seen_from = :seen_from
