CREATE TABLE profile_entries (
    -- Something lasting about the owner: a sentence of theirs, or a fact. It is derived, so that the profile
    -- needs no file in the workspace. sql/profile/entries.sql says which entries still hold.
    id          INTEGER PRIMARY KEY,
    message_id  INTEGER REFERENCES messages ON DELETE CASCADE,
    fact_id     INTEGER UNIQUE REFERENCES facts ON DELETE CASCADE,
    subject     TEXT,  -- identity, people, home, work, …; NULL for a fact that was read and is about none
    fingerprint TEXT NOT NULL,  -- of its words, to know a repeat
    text        TEXT,  -- a part of the message, word for word; NULL for a fact
    CHECK ((message_id IS NULL) <> (fact_id IS NULL))
) STRICT;
CREATE INDEX profile_by_message ON profile_entries (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX profile_by_fingerprint ON profile_entries (fingerprint);

CREATE TRIGGER profile_follows_messages AFTER UPDATE OF text ON messages BEGIN
    -- Whatever is erased from a message leaves the profile in the same statement.
    DELETE FROM profile_entries WHERE message_id = new.id AND NOT instr(new.text, text);
END;

CREATE TRIGGER profile_follows_facts AFTER UPDATE OF text ON facts WHEN new.text <> old.text BEGIN
    -- A fact that was reworded is read again.
    DELETE FROM profile_entries WHERE fact_id = new.id;
END;

CREATE TABLE inherited_settings (
    -- A setting that is off by default, but on in this home because its owner is used to it. moon.toml overrides it.
    name TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

INSERT INTO inherited_settings (name)
SELECT 'daily_transcripts'
WHERE EXISTS (SELECT 1 FROM sessions) OR EXISTS (SELECT 1 FROM documents) OR EXISTS (SELECT 1 FROM daily_jobs);
