CREATE TABLE conflicts (
    -- Two facts that may not both hold. Its ref is 'c' || id. It holds no text, and is open only while
    -- both facts are current, so retiring either settles it and `undo` opens it again.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    earlier_id INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    later_id   INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    reason     TEXT NOT NULL,
    found_at   INTEGER NOT NULL,
    asked      INTEGER NOT NULL DEFAULT 0,  -- a language model has had its say
    both_hold  INTEGER NOT NULL DEFAULT 0,  -- so the owner or that model ruled
    CHECK (earlier_id <> later_id)
) STRICT;
CREATE UNIQUE INDEX conflicts_by_pair ON conflicts (min(earlier_id, later_id), max(earlier_id, later_id));
CREATE INDEX conflicts_by_earlier ON conflicts (earlier_id);
CREATE INDEX conflicts_by_later ON conflicts (later_id);

CREATE TABLE corrected_messages (
    -- Something said in chat, and the fact with which the owner corrected it. The message stays as it was.
    -- The correction lapses if that fact's line is deleted.
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    fact_id    INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    PRIMARY KEY (message_id, fact_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX corrected_messages_by_fact ON corrected_messages (fact_id);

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

-- What lay ahead when it was said, so that finding what falls due reads nothing else.
CREATE INDEX passages_looking_ahead ON passages (scope_id, about_to) WHERE about_to > at;
