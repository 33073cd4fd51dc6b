-- The log-odds that a passage reports a change in its speaker's life, judged as it is embedded because that
-- takes its phrasing vector, which is not kept. NULL for notes, replies and older vectors.
ALTER TABLE vectors ADD COLUMN change_odds REAL;
