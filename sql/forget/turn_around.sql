-- The ids of one turn in order, from the prompt before a message up to the next prompt.
-- Parameters: :session_id, and the message's :at and :id
WITH opening AS (
    SELECT at, id FROM messages
    WHERE session_id = :session_id AND role = 'user' AND (at, id) <= (:at, :id)
    ORDER BY at DESC, id DESC LIMIT 1
),
following AS (
    SELECT at, id FROM messages
    WHERE session_id = :session_id AND role = 'user' AND (at, id) > (:at, :id)
    ORDER BY at, id LIMIT 1
)
SELECT m.id
FROM messages m
WHERE m.session_id = :session_id
  AND (m.at, m.id) >= (coalesce((SELECT at FROM opening), :at), coalesce((SELECT id FROM opening), :id))
  AND (m.at, m.id) < (coalesce((SELECT at FROM following), 1 << 62), coalesce((SELECT id FROM following), 0))
ORDER BY m.at, m.id
