CREATE TABLE folders (
    -- A folder of notes, or one file, that an agent searches and the engine never writes to. Its files are
    -- documents whose `workspace` is 'folder:' || id, and whose `path` is absolute.
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    agent   TEXT NOT NULL,
    path    TEXT NOT NULL,
    pattern TEXT NOT NULL,  -- a glob that narrows it, or ''
    origin  TEXT NOT NULL CHECK (origin IN ('added', 'host')),  -- 'host': from memory.search.extraPaths
    skipped TEXT NOT NULL DEFAULT '[]',  -- JSON: what the last reading passed over, and why
    UNIQUE (agent, path, pattern)
) STRICT;
