-- The lines that a coding client still has: those of its session's packets since :since and its last reset,
-- and those that a fork inherited. Parameters: :agent :session :since
WITH own AS (SELECT id FROM sessions WHERE agent = :agent AND name = :session),
holders (session, until) AS (
    SELECT :session, 1 << 62
    UNION ALL
    SELECT s.name, max(m.at)
    FROM copied_messages c JOIN messages m ON m.id = c.message_id JOIN sessions s ON s.id = m.session_id
    WHERE c.session_id IN own
    GROUP BY s.name
)
SELECT DISTINCT line.value
FROM holders h JOIN packets p ON p.agent = :agent AND p.session = h.session, json_each(p.refs) line
WHERE p.at BETWEEN :since AND h.until
  AND p.at >= (SELECT coalesce(max(r.at), 0)
               FROM resets r JOIN sessions s ON s.id = r.session_id
               WHERE s.agent = :agent AND s.name IN (:session, h.session))
