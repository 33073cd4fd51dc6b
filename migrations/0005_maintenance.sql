CREATE TABLE daily_jobs (
    -- A daily job that has been done for a local day.
    job   TEXT NOT NULL,
    agent TEXT NOT NULL,
    day   TEXT NOT NULL,  -- YYYY-MM-DD
    PRIMARY KEY (job, agent, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE session_days (
    -- How far one day of a session has been written to the daily file.
    session_id INTEGER NOT NULL REFERENCES sessions,
    day        TEXT NOT NULL,     -- YYYY-MM-DD
    through_id INTEGER NOT NULL,  -- the last message dealt with
    written    INTEGER NOT NULL,  -- it has had a block; if that is gone, a person deleted it
    PRIMARY KEY (session_id, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE handled (
    -- What synthesis or review has dealt with, and so never takes up again. It holds no text.
    workspace TEXT NOT NULL,
    job       TEXT NOT NULL CHECK (job IN ('syns', 'review')),
    mark      TEXT NOT NULL,  -- a message's ref, or the fingerprint of a note
    PRIMARY KEY (workspace, job, mark)
) STRICT, WITHOUT ROWID;

CREATE TABLE distilled (
    -- A sentence that synthesis wrote. A line without a row is a person's, and a row without a line
    -- that was not superseded is one a person took away.
    workspace     TEXT NOT NULL,
    fingerprint   TEXT NOT NULL,
    said_at       INTEGER NOT NULL,
    superseded_at INTEGER,  -- when its correction was said; said again after that, it may return
    PRIMARY KEY (workspace, fingerprint)
) STRICT, WITHOUT ROWID;
