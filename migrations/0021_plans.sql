CREATE TABLE plans_to_read (
    -- A passage of the owner's, or of a note, that has not yet been read for plans.
    passage_id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    at         INTEGER
) STRICT;
CREATE INDEX plans_to_read_by_time ON plans_to_read (at);

CREATE TRIGGER plans_follow_passages AFTER INSERT ON passages WHEN new.origin IN ('owner', 'file') BEGIN
    INSERT INTO plans_to_read (passage_id, at) VALUES (new.id, new.at);
END;

CREATE TABLE plan_remarks (
    -- A part of a passage that makes a plan, or may tell what became of one. It holds no words and goes with its
    -- passage, so whatever is forgotten, withdrawn or edited leaves the agenda in the same statement.
    id         INTEGER PRIMARY KEY,
    passage_id INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    start      INTEGER NOT NULL,  -- in the passage, from 0
    length     INTEGER NOT NULL,
    key        TEXT NOT NULL,  -- a hash of its audience, time and words; the same after a rebuild
    at         INTEGER NOT NULL,  -- in an undated note, 0 for a plan, and when it was read for anything else
    box        TEXT CHECK (box IN ('open', 'done', 'cancelled')),  -- of a checkbox, or a line of a to-do list
    signs      TEXT NOT NULL,  -- JSON numbers: how much it reads like a plan, a move, somebody else's news…
    subject    BLOB,  -- int8 vectors: of its words but for their dates, and of its whole passage
    setting    BLOB,
    -- What linking made of it, given the remarks before it:
    is_linked  INTEGER NOT NULL DEFAULT 0,
    is_item    INTEGER NOT NULL DEFAULT 0,  -- it has a line in the agenda
    first_day  TEXT,  -- YYYY-MM-DD
    last_day   TEXT,
    effect     TEXT CHECK (effect IN ('repeated', 'moved', 'cancelled', 'done')),
    plan_id    INTEGER REFERENCES plan_remarks ON DELETE SET NULL,  -- the item that it has that effect on
    origin_id  INTEGER  -- the remark that first made that plan, before any move
) STRICT;
CREATE INDEX remarks_by_passage ON plan_remarks (passage_id);
CREATE INDEX remarks_by_time ON plan_remarks (at);
CREATE INDEX remarks_by_plan ON plan_remarks (plan_id) WHERE plan_id IS NOT NULL;
CREATE INDEX remarks_by_origin ON plan_remarks (origin_id) WHERE origin_id IS NOT NULL;
CREATE INDEX plan_items ON plan_remarks (at) WHERE is_item;
CREATE INDEX remarks_to_link ON plan_remarks (at) WHERE NOT is_linked;

CREATE TRIGGER remarks_follow_their_plan BEFORE DELETE ON plan_remarks BEGIN
    UPDATE plan_remarks SET is_linked = 0 WHERE plan_id = old.id;
END;

CREATE TABLE plan_rulings (
    -- The owner's word on a plan, which no guess overrules. Unlike the two tables above, it is not derived.
    key   TEXT PRIMARY KEY,  -- the remark's
    state TEXT CHECK (state IN ('open', 'cancelled', 'done')),  -- NULL once undone
    at    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
