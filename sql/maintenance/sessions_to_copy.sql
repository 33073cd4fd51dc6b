-- The ids of an agent's sessions in which the owner has spoken and that have messages newer than their
-- blocks in the daily files, oldest first. Parameters: :agent, :after (a message id known to be covered)
WITH recent AS (
    SELECT session_id, min(at) AS first_at, max(id) AS last_id
    FROM messages NOT INDEXED  -- by id, so an idle cycle reads nothing
    WHERE id > :after AND audience = 'owner' AND NOT noise AND NOT forgotten
    GROUP BY session_id
)
SELECT s.id
FROM recent r
JOIN sessions s ON s.id = r.session_id AND s.agent = :agent
WHERE r.last_id > (SELECT coalesce(max(through_id), 0) FROM session_days WHERE session_id = s.id)
  AND EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND origin = 'owner' AND audience = 'owner')
ORDER BY r.first_at
