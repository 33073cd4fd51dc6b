CREATE TABLE packets (
    -- One answer to a prompt, with the reasons for it. The text is empty if nothing was relevant.
    id         INTEGER PRIMARY KEY,
    ref        TEXT NOT NULL UNIQUE,  -- made without the write lock, so not from the id
    agent      TEXT NOT NULL,
    audience   TEXT NOT NULL,
    session    TEXT,  -- the host's session id; a first turn has no sessions row yet
    at         INTEGER NOT NULL,
    method     TEXT NOT NULL,  -- 'hybrid', 'keywords: <why>' or 'skipped: <why>'
    elapsed_ms REAL NOT NULL,
    query      TEXT NOT NULL,
    refs       TEXT NOT NULL,  -- JSON: what it holds; a line is '<ref>#<checksum of its text>'
    text       TEXT NOT NULL,
    candidates TEXT NOT NULL   -- JSON: [passage id, ref, verdict, its signals in thousandths] for each
) STRICT;

CREATE TABLE access_log (
    -- One memory handed out once. Only a search counts as use; a packet was not asked for.
    id    INTEGER PRIMARY KEY,
    at    INTEGER NOT NULL,
    ref   TEXT NOT NULL,
    route TEXT NOT NULL CHECK (route IN ('search', 'packet')),
    score REAL NOT NULL
) STRICT;
CREATE INDEX searches_by_ref ON access_log (ref, at) WHERE route = 'search';

CREATE TABLE windows (
    -- What the engine has put into one audience's view of a live chat. It holds no text, so
    -- erasing a packet or a message is enough to take it out of the window too.
    agent         TEXT NOT NULL,
    session       TEXT NOT NULL,  -- the host's session id
    audience      TEXT NOT NULL,
    basis         TEXT NOT NULL,  -- digest of the reset, summary and erasures that the packets rest on
    anchors       TEXT NOT NULL,  -- JSON: [packet ref, the message it follows as role@timestamp, or null]
    thinking_stripped_through TEXT,  -- role@timestamp
    used_tokens   INTEGER NOT NULL,  -- at the latest turn
    budget_tokens INTEGER NOT NULL,
    at            INTEGER NOT NULL,
    PRIMARY KEY (agent, session, audience)
) STRICT, WITHOUT ROWID;

CREATE VIEW packet_list AS
    SELECT ref, datetime(at / 1000, 'unixepoch') AS at, session AS session_id, audience, method,
           round(elapsed_ms, 1) AS ms, length(text) AS chars, query, text
    FROM packets;
