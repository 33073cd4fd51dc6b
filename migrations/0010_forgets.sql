-- The lasting record of each forget is a file in the home's tombstones/, which a restore does not replace.

CREATE TABLE forgets (
    -- A forget that this database has had. One that it lacks is carried out when the database is opened.
    name  TEXT PRIMARY KEY,  -- of its file, which sorts by time
    token TEXT NOT NULL,     -- of its plan
    at    INTEGER NOT NULL,
    ref   TEXT               -- that it was asked to erase; NULL for words or a session
) STRICT, WITHOUT ROWID;

CREATE TABLE tombstones (
    -- What a forget took from one message, so that a copy recorded later loses the same. It holds no words.
    identity BLOB NOT NULL,
    forget   TEXT NOT NULL REFERENCES forgets,
    at       INTEGER NOT NULL,  -- the message's
    cut      TEXT NOT NULL,     -- JSON: a digest of the message, and the offsets to cut it at, if not all goes
    PRIMARY KEY (identity, forget)
) STRICT, WITHOUT ROWID;
CREATE INDEX tombstones_by_time ON tombstones (at);

-- cuts: how many forgets took some of a message's sentences, and left the rest.
ALTER TABLE messages ADD COLUMN cuts INTEGER NOT NULL DEFAULT 0;
DROP INDEX forgotten_messages;
CREATE INDEX forgotten_messages ON messages (session_id, at) WHERE forgotten + cuts > 0;
