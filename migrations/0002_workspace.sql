CREATE TABLE documents (
    -- One Markdown file, byte for byte as last seen.
    id        INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    path      TEXT NOT NULL,  -- relative, with forward slashes
    content   BLOB NOT NULL,
    UNIQUE (workspace, path)
) STRICT;

CREATE TABLE facts (
    -- One curated memory. Its ref is 'f' || id.
    id            INTEGER PRIMARY KEY,
    text          TEXT NOT NULL,
    category      TEXT NOT NULL,
    tier          TEXT NOT NULL DEFAULT 'peripheral',
    decay         REAL NOT NULL DEFAULT 1,
    superseded_by INTEGER REFERENCES facts
) STRICT;
