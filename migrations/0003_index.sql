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
    marks       BLOB NOT NULL,  -- a three-byte hash of each of its keywords
    context     TEXT NOT NULL DEFAULT '',  -- the headings above it; searched with it
    text        TEXT
) STRICT;
CREATE INDEX passages_by_message ON passages (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX passages_by_fact ON passages (fact_id) WHERE fact_id IS NOT NULL;
CREATE INDEX passages_by_time ON passages (scope_id, at);
CREATE INDEX passages_by_speaker ON passages (scope_id, speaker) WHERE speaker IS NOT NULL;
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
           p.scope_id, p.fact_id, length(p.marks) / 3 AS keywords, p.asks
    FROM passages p
    JOIN scopes s ON s.id = p.scope_id
    LEFT JOIN messages m ON m.id = p.message_id
    LEFT JOIN documents d ON d.id = p.document_id;
