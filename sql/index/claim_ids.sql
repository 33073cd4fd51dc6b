-- Reserves :added consecutive passage ids at the end of a thread, which is created if need be.
-- Returns the first. Parameters: :source :scope_id :session_id :added
INSERT INTO threads (source, scope_id, session_id, next_offset)
VALUES (:source, :scope_id, :session_id, :added)
ON CONFLICT DO UPDATE SET next_offset = next_offset + :added
RETURNING (id << 24) + next_offset - :added
