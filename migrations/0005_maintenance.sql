CREATE TABLE daily_jobs (
    -- A daily job that has been done for a local day.
    job   TEXT NOT NULL,
    agent TEXT NOT NULL,
    day   TEXT NOT NULL,  -- YYYY-MM-DD
    PRIMARY KEY (job, agent, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE session_blocks (
    -- A session's block in a daily file. One that has a row here and is not in the file was deleted
    -- by a person, and stays so.
    session_id INTEGER NOT NULL REFERENCES sessions,
    day        TEXT NOT NULL,     -- YYYY-MM-DD
    through_id INTEGER NOT NULL,  -- the last message it covers
    PRIMARY KEY (session_id, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE derivations (
    -- Text that synthesis or review has written once, and so never writes again. It holds no text.
    workspace   TEXT NOT NULL,
    job         TEXT NOT NULL CHECK (job IN ('syns', 'review')),
    fingerprint TEXT NOT NULL,  -- of its words
    source      TEXT NOT NULL,  -- the ref or the file it came from
    said_at     INTEGER NOT NULL,
    superseded  INTEGER NOT NULL DEFAULT 0,  -- by the engine, so a later statement may bring it back
    PRIMARY KEY (workspace, job, fingerprint)
) STRICT, WITHOUT ROWID;
