CREATE TABLE pauses (
    -- A time in which a chat is not recorded. It is kept after it ends, because the host's transcript
    -- still holds what was said, and a backfill must pass over it.
    id          INTEGER PRIMARY KEY,
    session_key TEXT NOT NULL,
    since       INTEGER NOT NULL,
    until       INTEGER  -- NULL while it lasts
) STRICT;
CREATE INDEX pauses_by_chat ON pauses (session_key, since);

CREATE TABLE withheld_messages (
    -- A message that was not to be recorded: in a pause, off the record, or in a chat that is left out.
    identity    BLOB PRIMARY KEY,  -- a hash by which it is known if it arrives again
    session_key TEXT NOT NULL,
    at          INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX withheld_by_chat ON withheld_messages (session_key, at);
