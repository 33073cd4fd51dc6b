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

-- These files are now read differently, so they are read again.
UPDATE documents SET stamp = '', digest = ''
WHERE instr(lower(CAST(content AS TEXT)), '<private') OR instr(content, CAST('excalidraw-plugin:' AS BLOB));
