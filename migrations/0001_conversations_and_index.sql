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

CREATE TABLE transcripts (
    -- How far a JSONL file has been read, so that the next read starts there.
    path       TEXT NOT NULL,
    session_id INTEGER NOT NULL REFERENCES sessions,
    bytes      INTEGER NOT NULL,
    lines      INTEGER NOT NULL,
    checksum   INTEGER NOT NULL,  -- of both ends of what was read; a rewritten file is read again
    PRIMARY KEY (path, session_id)
) STRICT, WITHOUT ROWID;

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

-- The index. `engine rebuild` derives all of it from the lasting tables.

CREATE TABLE scopes (
    -- The passages that the same people may see. Keywords and vectors are filed by scope,
    -- so a search never reads, nor spends its budget on, what its caller may not see.
    id        INTEGER PRIMARY KEY,
    agent     TEXT NOT NULL,  -- '*': every agent that uses the workspace
    workspace TEXT NOT NULL,  -- '' for conversations
    audience  TEXT NOT NULL,  -- owner, shared, chat:…, sender:…, session:…, guild:…
    shelf     TEXT NOT NULL CHECK (shelf IN ('notes', 'chat', 'tools')),
    replies   INTEGER NOT NULL,  -- the assistant's prose is filed apart, or it would crowd people out
    passages  INTEGER NOT NULL DEFAULT 0,
    clustered INTEGER NOT NULL DEFAULT 0,  -- how many vectors it had when its clusters were trained
    UNIQUE (agent, audience, workspace, shelf, replies)
) STRICT;

CREATE TABLE threads (
    -- A run of passages that read in order: a session between resets, or a file.
    id          INTEGER PRIMARY KEY,
    scope_id    INTEGER NOT NULL REFERENCES scopes,  -- of all but its replies
    session_id  INTEGER REFERENCES sessions,
    source      TEXT NOT NULL,  -- session:<id>:<time of the reset>, document:<id> or summary:<id>
    next_offset INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source, scope_id)
) STRICT;
CREATE INDEX threads_by_session ON threads (session_id);

CREATE TABLE passages (
    -- The unit of recall: up to 500 characters of a message, a summary or a file.
    -- id = (thread id << 24) + place in the thread, so a passage's neighbours are id ± 1.
    id          INTEGER PRIMARY KEY,
    scope_id    INTEGER NOT NULL REFERENCES scopes,  -- its agent and audience
    origin      TEXT NOT NULL CHECK (origin IN ('owner', 'person', 'assistant', 'tool', 'file')),
    speaker     TEXT,
    at          INTEGER,  -- when it was said or written; NULL for an undated note
    about_from  INTEGER,  -- the days it speaks of, such as "yesterday"
    about_to    INTEGER,
    valid_until INTEGER,  -- from then on it is history: expired or superseded
    prior       REAL NOT NULL DEFAULT 0,  -- added to its score; negative for archives and copies
    part        INTEGER NOT NULL,  -- 0 for the first passage of a message
    words       INTEGER NOT NULL,  -- how many keywords it has
    asks        REAL NOT NULL,  -- the share of its text that is questions
    digest      INTEGER NOT NULL,  -- of its text, to know a repeat
    embedded    INTEGER NOT NULL,  -- 0 while it waits for a vector
    message_id  INTEGER REFERENCES messages,
    summary_id  INTEGER,
    document_id INTEGER,
    fact_id     INTEGER,
    line        INTEGER,  -- in the document, from 1
    start       INTEGER,  -- where text is NULL, the passage is this span of its message
    length      INTEGER,
    context     TEXT NOT NULL DEFAULT '',  -- the headings above it; searched with it
    text        TEXT
) STRICT;
CREATE INDEX passages_by_message ON passages (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX passages_by_fact ON passages (fact_id) WHERE fact_id IS NOT NULL;
CREATE INDEX passages_by_time ON passages (scope_id, at);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE INDEX passages_to_embed ON passages (id) WHERE embedded = 0;

CREATE TABLE speakers (
    -- Who has spoken in a scope, so that a name in a query can be known for one.
    scope_id INTEGER NOT NULL REFERENCES scopes,
    term     TEXT NOT NULL,  -- one word of the name, as a keyword
    speaker  TEXT NOT NULL,
    PRIMARY KEY (scope_id, term, speaker)
) STRICT, WITHOUT ROWID;

-- Tokens are '<scope id>:<keyword>', made in Python; the rowid is the passage's id.
CREATE VIRTUAL TABLE keywords USING fts5 (
    tokens, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars ':._-+#'"
);

CREATE TABLE keyword_counts (
    -- In how many passages a keyword occurs. FTS5 can only tell by reading them all.
    scope_id INTEGER NOT NULL,
    term     TEXT NOT NULL,
    passages INTEGER NOT NULL,
    PRIMARY KEY (scope_id, term)
) STRICT, WITHOUT ROWID;

CREATE TABLE clusters (
    -- A group of similar vectors in one scope. A small scope has just one.
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    scope_id INTEGER NOT NULL REFERENCES scopes,
    code     BLOB NOT NULL,  -- the centroid's signs, one bit each
    centroid BLOB NOT NULL   -- int8
) STRICT;
CREATE INDEX clusters_by_scope ON clusters (scope_id, code);

CREATE TABLE codes (
    -- A vector's signs, stored next to the rest of its cluster so that a probe is one range scan.
    cluster_id INTEGER NOT NULL,
    passage_id INTEGER NOT NULL,
    code       BLOB NOT NULL,
    PRIMARY KEY (cluster_id, passage_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE vectors (
    -- All from one model, which the state row 'embedding_model' names.
    passage_id INTEGER PRIMARY KEY,
    cluster_id INTEGER NOT NULL,
    vector     BLOB NOT NULL  -- int8
) STRICT;

CREATE VIEW passage_texts AS
    -- Each passage with its ref, its text and who may see it.
    SELECT p.id,
           coalesce('m' || p.message_id, 'f' || p.fact_id, 's' || p.summary_id,
                    'd' || p.document_id || ':' || p.line) AS ref,
           coalesce(p.text, substr(m.text, p.start + 1, p.length)) AS text,
           s.agent, s.audience, s.shelf, p.origin, p.speaker, p.at, p.valid_until, d.path, p.line, p.context,
           p.scope_id, p.fact_id, p.words, p.asks
    FROM passages p
    JOIN scopes s ON s.id = p.scope_id
    LEFT JOIN messages m ON m.id = p.message_id
    LEFT JOIN documents d ON d.id = p.document_id;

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

CREATE VIEW packet_list AS
    SELECT ref, datetime(at / 1000, 'unixepoch') AS at, session AS session_id, audience, method,
           round(elapsed_ms, 1) AS ms, length(text) AS chars, query, text
    FROM packets;
