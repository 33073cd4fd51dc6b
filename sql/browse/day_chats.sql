-- The sessions that had messages in a day, latest first. Parameters: :agent :since :until
-- One row: the session's row id and key, an audience of it, its messages that day, and when the first came
SELECT s.id, s.key, day.audience, day.messages, day.first_at
FROM (
    SELECT session_id, audience, count(*) AS messages, min(at) AS first_at
    FROM messages INDEXED BY messages_by_day
    WHERE at >= :since AND at < :until AND NOT noise AND NOT forgotten
    GROUP BY session_id, audience
) day CROSS JOIN sessions s ON s.id = day.session_id
WHERE s.agent = :agent
ORDER BY day.first_at DESC, s.id DESC
