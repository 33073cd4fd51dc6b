-- The sessions that had turns in a day, latest first. Parameters: :agent :since :until
-- One row: the session's row id and key, its turns that day, and when the first came
SELECT s.id, s.key, day.turns, day.first_at
FROM (
    SELECT session_id, count(*) AS turns, min(at) AS first_at
    FROM messages INDEXED BY turns_by_time
    WHERE at >= :since AND at < :until AND origin IN ('owner', 'person') AND NOT noise AND NOT forgotten
    GROUP BY session_id
) day CROSS JOIN sessions s ON s.id = day.session_id
WHERE s.agent = :agent
ORDER BY day.first_at DESC, s.id DESC
