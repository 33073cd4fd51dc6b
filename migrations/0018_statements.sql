-- A correction applies to a sentence, wherever it was said, and no longer to a whole message.

CREATE TABLE retired_statements (
    -- A sentence of a message or a note, which the owner replaced or removed. The message or note stays as it
    -- was. A fact needs no row: its line moves to the archive.
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace   TEXT NOT NULL,
    message_id  INTEGER REFERENCES messages ON DELETE CASCADE,
    document_id INTEGER REFERENCES documents ON DELETE CASCADE,
    text        TEXT NOT NULL,  -- word for word
    audience    TEXT NOT NULL,  -- of the message or note
    fact_id     INTEGER REFERENCES facts ON DELETE CASCADE,  -- what replaced it; NULL if it was removed
    at          INTEGER NOT NULL,
    undone      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (message_id, text),
    UNIQUE (document_id, text),
    CHECK ((message_id IS NULL) <> (document_id IS NULL))
) STRICT;
CREATE INDEX retired_by_fact ON retired_statements (fact_id) WHERE fact_id IS NOT NULL;

CREATE TRIGGER retired_follows_messages AFTER UPDATE OF text ON messages BEGIN
    -- Words that are erased there do not stay here.
    DELETE FROM retired_statements WHERE message_id = new.id AND NOT instr(new.text, text);
END;
CREATE TRIGGER retired_follows_documents AFTER UPDATE OF content ON documents WHEN new.content <> old.content BEGIN
    DELETE FROM retired_statements WHERE document_id = new.id AND NOT instr(new.content, CAST(text AS BLOB));
END;

CREATE VIEW retired_now AS
    -- The retirements in force, each with the newest value. A correction lapses if its fact's line is deleted.
    SELECT r.id, r.workspace, r.message_id, r.document_id, r.text, r.audience, r.at,
           coalesce(f.current_id, f.id) AS current_id
    FROM retired_statements r
    LEFT JOIN facts f ON f.id = r.fact_id
    WHERE NOT r.undone AND (r.fact_id IS NULL OR f.document_id IS NOT NULL);

INSERT OR REPLACE INTO retired_statements (workspace, message_id, text, audience, fact_id, at)
SELECT f.workspace, m.id, m.text, m.audience, f.id, max(f.first_seen_at, m.at)
FROM corrected_messages c JOIN messages m ON m.id = c.message_id JOIN facts f ON f.id = c.fact_id
WHERE m.text <> ''
ORDER BY f.document_id IS NOT NULL, f.id;
DROP TABLE corrected_messages;
CREATE VIEW corrected_messages AS
    SELECT message_id, current_id AS fact_id FROM retired_now WHERE message_id IS NOT NULL AND current_id IS NOT NULL;

DROP VIEW open_conflicts;
ALTER TABLE conflicts RENAME TO former_conflicts;
CREATE TABLE conflicts (
    -- Two statements that may not both hold. Its ref is 'c' || id. It holds no text, and is open only while
    -- both are current, so retiring either settles it and `undo` opens it again.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    earlier_id INTEGER REFERENCES facts ON DELETE CASCADE,
    later_id   INTEGER REFERENCES facts ON DELETE CASCADE,
    said       TEXT UNIQUE,  -- in place of those, if a side was only said in chat: both refs, as in 'm12:3 f7'
    reason     TEXT NOT NULL,
    found_at   INTEGER NOT NULL,
    asked      INTEGER NOT NULL DEFAULT 0,  -- a language model has had its say
    both_hold  INTEGER NOT NULL DEFAULT 0,  -- so the owner or that model ruled
    CHECK (coalesce(earlier_id <> later_id, said IS NOT NULL))
) STRICT;
INSERT INTO conflicts (id, earlier_id, later_id, reason, found_at, asked, both_hold) SELECT * FROM former_conflicts;
DROP TABLE former_conflicts;
CREATE UNIQUE INDEX conflicts_by_pair ON conflicts (min(earlier_id, later_id), max(earlier_id, later_id));
CREATE INDEX conflicts_by_earlier ON conflicts (earlier_id);
CREATE INDEX conflicts_by_later ON conflicts (later_id);
CREATE VIEW open_conflicts AS
    -- Whether either fact has expired depends on the clock, so that is left to the reader.
    SELECT c.id, 'c' || c.id AS ref, e.workspace, c.reason, c.asked, c.earlier_id, c.later_id,
           e.text AS earlier, l.text AS later,
           coalesce(min(e.expires_at, l.expires_at), e.expires_at, l.expires_at) AS expires_at
    FROM conflicts c
    JOIN facts e ON e.id = c.earlier_id
    JOIN facts l ON l.id = c.later_id
    WHERE NOT c.both_hold
      AND e.document_id IS NOT NULL AND NOT e.archived
      AND l.document_id IS NOT NULL AND NOT l.archived;

-- These files are now read differently, so they are read again.
UPDATE documents SET stamp = '', digest = ''
WHERE instr(lower(CAST(content AS TEXT)), '<private') OR instr(content, CAST('excalidraw-plugin:' AS BLOB));
