-- Readies the database attached as `theirs`, which is a copy made for this merge. No parameters.
PRAGMA theirs.synchronous = off;

CREATE TABLE IF NOT EXISTS theirs.ids (
    -- What a row of theirs is called here. `ours` is NULL for one that is left out.
    kind   TEXT,  -- the table
    theirs INTEGER,  -- or a workspace's id, as text. With no type, a search by a row's id could not use the key.
    ours,
    PRIMARY KEY (kind, theirs)
) WITHOUT ROWID
