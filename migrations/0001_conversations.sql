-- Every time is in milliseconds since 1970 UTC. Use nothing that SQLite 3.40 cannot parse:
-- one newer construct in the schema makes the whole file unreadable to a stock shell.

CREATE TABLE state (
    -- Small named values that the engine keeps about itself.
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT, WITHOUT ROWID;

CREATE TABLE agents (
    -- The workspace an agent last used, for when neither a flag nor the host names one.
    name      TEXT PRIMARY KEY,
    workspace TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
    -- One conversation of the host's. /new keeps the row and adds a reset.
    id       INTEGER PRIMARY KEY,
    agent    TEXT NOT NULL,
    name     TEXT NOT NULL,  -- the host's session id
    key      TEXT NOT NULL,  -- the host's session key, such as agent:main:main
    audience TEXT NOT NULL,  -- of the latest turn
    last_at  INTEGER NOT NULL,
    UNIQUE (agent, name)
) STRICT;
CREATE INDEX sessions_by_key ON sessions (key, last_at);

CREATE TABLE resets (
    -- A /new or /reset. A session's reset number at some time is the count of these before it.
    session_id INTEGER NOT NULL REFERENCES sessions,
    at         INTEGER NOT NULL,
    PRIMARY KEY (session_id, at)
) STRICT, WITHOUT ROWID;

CREATE TABLE delegations (
    -- A subagent's session, which has the audience of whoever started it.
    key      TEXT PRIMARY KEY,
    audience TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE messages (
    -- One message, whole, with credentials redacted. Its ref is 'm' || id.
    id           INTEGER PRIMARY KEY,
    session_id   INTEGER NOT NULL REFERENCES sessions,
    identity     BLOB NOT NULL UNIQUE,  -- the same by whichever route the message arrives
    at           INTEGER NOT NULL,
    role         TEXT NOT NULL,  -- the host's: user, assistant, toolResult, custom
    origin       TEXT NOT NULL CHECK (origin IN ('owner', 'person', 'assistant', 'tool')),
    audience     TEXT NOT NULL,
    speaker      TEXT,  -- the sender's name, or the tool's
    noise        INTEGER NOT NULL DEFAULT 0,  -- a heartbeat or a notice from the host: kept, but never indexed
    forgotten    INTEGER NOT NULL DEFAULT 0,  -- blanked; the identity stops it from coming back
    tool_call_id TEXT,
    is_error     INTEGER NOT NULL DEFAULT 0,
    blocks       TEXT,  -- JSON: content other than text, such as tool calls
    text         TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_time ON messages (session_id, at);
CREATE INDEX forgotten_messages ON messages (session_id, at) WHERE forgotten = 1;

CREATE TABLE transcripts (
    -- How far a JSONL file has been read, so that the next read starts there.
    path       TEXT NOT NULL,
    session_id INTEGER NOT NULL REFERENCES sessions,
    bytes      INTEGER NOT NULL,
    lines      INTEGER NOT NULL,
    checksum   INTEGER NOT NULL,  -- of both ends of what was read; a rewritten file is read again
    PRIMARY KEY (path, session_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE summaries (
    -- What stands in a window for the messages before a cut. Its ref is 's' || id.
    -- Each audience of a chat has its own; the newest row of any of them gives the cut in force.
    id              INTEGER PRIMARY KEY AUTOINCREMENT,  -- a ref once given is never reused
    session_id      INTEGER NOT NULL REFERENCES sessions,
    reset_at        INTEGER NOT NULL,  -- when the chat began: a reset, or 0
    audience        TEXT NOT NULL,
    at              INTEGER NOT NULL,
    first_kept_at   INTEGER NOT NULL,  -- the cut, as a message's time; 0 if nothing was cut
    last_message_id INTEGER NOT NULL,  -- it has read the chat up to here, kept messages included
    method          TEXT NOT NULL,  -- 'local', 'provider:model', or 'provider:model+local'
    fallback        TEXT NOT NULL,  -- why a model did not write all of it, or ''
    text            TEXT NOT NULL
) STRICT;
CREATE INDEX summaries_by_chat ON summaries (session_id, reset_at);

CREATE TABLE trimmed_results (
    -- A tool result that the model saw only in part. The whole waits here until its turn is
    -- recorded, and then moves into the message.
    ref          TEXT PRIMARY KEY,  -- 't' and a hash, so that it can be named before it is written
    agent        TEXT NOT NULL,
    audience     TEXT NOT NULL,
    tool_call_id TEXT NOT NULL,
    at           INTEGER NOT NULL,
    message_id   INTEGER REFERENCES messages,
    text         TEXT,  -- with credentials redacted
    CHECK ((message_id IS NULL) <> (text IS NULL))
) STRICT;

CREATE VIEW session_list AS
    SELECT s.agent, s.name AS session_id, s.key AS session_key,
           (SELECT count(*) FROM messages WHERE session_id = s.id) AS messages,
           (SELECT count(*) FROM resets WHERE session_id = s.id) AS resets,
           datetime(s.last_at / 1000, 'unixepoch') AS last_message
    FROM sessions s;

CREATE VIEW conversation AS
    SELECT 'm' || m.id AS ref, s.name AS session_id, datetime(m.at / 1000, 'unixepoch') AS at,
           m.audience, coalesce(m.speaker, m.origin) AS speaker, m.text
    FROM messages m
    JOIN sessions s ON s.id = m.session_id
    WHERE NOT m.noise AND NOT m.forgotten;
