CREATE TABLE workspaces (
    -- One body of Markdown memory. Every other table's `workspace` column holds this id.
    id        TEXT PRIMARY KEY,  -- opaque, and kept through a move; format 5 used the path it had then
    path      TEXT NOT NULL UNIQUE,  -- the folder it was last found in
    seen_from TEXT  -- this database's own path at that time: if it differs, the home has moved too
) STRICT, WITHOUT ROWID;

INSERT INTO workspaces (id, path)
SELECT workspace, workspace
FROM (
    SELECT workspace FROM agents UNION SELECT workspace FROM documents UNION SELECT workspace FROM facts
    UNION SELECT workspace FROM audit UNION SELECT workspace FROM handled UNION SELECT workspace FROM distilled
)
WHERE workspace <> '';
