CREATE TABLE documents (
    -- One file of a workspace, byte for byte as last seen. Its ref is 'd' || id.
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    path      TEXT NOT NULL,  -- relative, with forward slashes
    stamp     TEXT NOT NULL,  -- size, times and inode; '' while the file is too new for those to be trusted
    digest    TEXT NOT NULL,  -- of the content
    agent     TEXT NOT NULL,  -- with audience, who may read it whole; a snapshot has its session's
    audience  TEXT NOT NULL,
    content   BLOB NOT NULL,
    UNIQUE (workspace, path)
) STRICT;
CREATE INDEX document_stamps ON documents (workspace, path, stamp, digest);

CREATE TABLE facts (
    -- One curated memory, parsed from a document. Its ref is 'f' || id, and stays when its line moves.
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace     TEXT NOT NULL,
    fingerprint   TEXT NOT NULL,  -- of its words and its readers
    document_id   INTEGER REFERENCES documents,  -- NULL once its line is deleted
    line          INTEGER NOT NULL,  -- from 1
    archived      INTEGER NOT NULL,  -- it has been moved to memory/archive/
    generated     INTEGER NOT NULL,  -- it stands between the engine's markers
    priority      TEXT NOT NULL CHECK (priority IN ('P0', 'P1', 'P2')),
    category      TEXT NOT NULL,
    topic         TEXT NOT NULL,
    key           TEXT,  -- shared by the successive values of one fact
    agent         TEXT,  -- who wrote it, where the file says
    guild         TEXT,
    scope         TEXT CHECK (scope IN ('private', 'shared')),
    source        TEXT,  -- the ref it was drawn from
    importance    REAL NOT NULL,
    first_seen_at INTEGER NOT NULL,
    stated_at     INTEGER,  -- NULL if nothing dates it
    expires_at    INTEGER,
    superseded_at INTEGER,
    superseded_by INTEGER REFERENCES facts ON DELETE SET NULL,  -- the next value
    current_id    INTEGER REFERENCES facts ON DELETE SET NULL,  -- the newest value
    removed_at    INTEGER,  -- the words go, but the fingerprint stays so that nothing brings them back
    tier          TEXT NOT NULL DEFAULT 'peripheral' CHECK (tier IN ('peripheral', 'working', 'core')),
    decay         REAL NOT NULL DEFAULT 1,  -- 0.5 to 1
    title         TEXT,  -- of a Mars section
    text          TEXT NOT NULL,  -- with credentials redacted
    CHECK ((document_id IS NULL) = (removed_at IS NOT NULL))
) STRICT;
CREATE INDEX facts_by_document ON facts (document_id);
CREATE INDEX facts_by_fingerprint ON facts (workspace, fingerprint);
CREATE INDEX facts_by_key ON facts (workspace, key) WHERE key IS NOT NULL;
CREATE INDEX facts_by_source ON facts (source) WHERE source IS NOT NULL;
CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX facts_by_current ON facts (current_id) WHERE current_id IS NOT NULL;

CREATE TABLE audit (
    -- One change that the engine made. Its ref is 'a' || id.
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    at        INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL,
    reason    TEXT NOT NULL,
    status    TEXT NOT NULL,  -- 'ok', or how the action fell short
    workspace TEXT NOT NULL,  -- '' if no file was involved
    refs      TEXT NOT NULL,  -- of what it added, moved or removed, separated by spaces
    files     TEXT NOT NULL,  -- JSON: {path: [digest before, digest after]}; null where there was no file
    undone_by INTEGER
) STRICT;

CREATE TABLE audit_hunks (
    -- One edit within a change, in the order made. `undo` applies them backwards.
    id          INTEGER PRIMARY KEY,
    audit_id    INTEGER NOT NULL REFERENCES audit ON DELETE CASCADE,
    path        TEXT NOT NULL,
    line        INTEGER NOT NULL,  -- from 0
    above       INTEGER NOT NULL,  -- checksums of the lines around it, so that their words are not kept
    below       INTEGER NOT NULL,
    scaffolding INTEGER NOT NULL,  -- a heading, blank line or stamp, which later edits may rely on
    removed     BLOB NOT NULL,  -- UTF-8, but for any invalid bytes that the file had
    added       BLOB NOT NULL
) STRICT;
CREATE INDEX hunks_by_audit ON audit_hunks (audit_id);

CREATE VIEW fact_list AS
    SELECT 'f' || f.id AS ref, f.priority, f.category, f.key, f.tier,
           date(f.stated_at / 1000, 'unixepoch') AS stated,
           datetime(f.expires_at / 1000, 'unixepoch') AS expires,
           datetime(f.superseded_at / 1000, 'unixepoch') AS superseded,
           d.path || ':' || f.line AS place, f.text
    FROM facts f
    JOIN documents d ON d.id = f.document_id;
