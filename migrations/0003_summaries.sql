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
