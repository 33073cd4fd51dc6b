-- How many passages a session has. Parameters: :session_id
SELECT coalesce(sum((
    SELECT count(*) FROM passages WHERE id BETWEEN t.id << 24 AND (t.id << 24) + t.next_offset - 1
)), 0)
FROM threads t WHERE t.session_id = :session_id
