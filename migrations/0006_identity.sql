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

CREATE TABLE copied_messages (
    -- A message that a rewind or a fork copied into another session. It is stored once, in the first.
    session_id INTEGER NOT NULL REFERENCES sessions,
    message_id INTEGER NOT NULL REFERENCES messages,
    PRIMARY KEY (session_id, message_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX messages_by_moment ON messages (at, session_id);

CREATE TABLE transcript_events (
    -- The shape of a transcript, which is a tree: it tells what a rewind leaves behind. It holds no text.
    session_id INTEGER NOT NULL REFERENCES sessions,
    event      TEXT NOT NULL,  -- the host's id
    parent     TEXT,  -- the event that it follows; for a rewind, the one that the chat went back to
    message_id INTEGER REFERENCES messages,
    PRIMARY KEY (session_id, event)
) STRICT, WITHOUT ROWID;

CREATE TABLE rewound_messages (
    -- A message on a branch that its chat has left. It counts as noise until the chat returns there.
    message_id INTEGER PRIMARY KEY REFERENCES messages
) STRICT;

CREATE TABLE outlines (
    -- Where a document's facts and headings start, so that an edit is read without the rest of the file.
    -- It holds line numbers and no text. `engine rebuild` derives it.
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    outline     BLOB NOT NULL  -- MessagePack
) STRICT;
DROP INDEX facts_by_document;
CREATE INDEX facts_by_document ON facts (document_id, line);
CREATE INDEX facts_by_title ON facts (workspace, title COLLATE NOCASE) WHERE title IS NOT NULL;
CREATE INDEX passages_by_line ON passages (document_id, line) WHERE document_id IS NOT NULL;
