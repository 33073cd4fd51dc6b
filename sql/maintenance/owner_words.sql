-- What the owner typed to an agent in private over some time, in order: id, at, text. A turn in which
-- the agent changed memory by tool is left out, since it has been dealt with, and may have been a
-- request to forget. Parameters: :agent, :since, :until, :session (the host's id, or NULL for all)
WITH said AS (
    SELECT m.id, m.session_id, m.at, m.text,
           (SELECT min(next.at) FROM messages next
            WHERE next.session_id = m.session_id AND next.at > m.at AND next.role = 'user') AS turn_end
    FROM sessions s
    CROSS JOIN messages m ON m.session_id = s.id AND m.at >= :since AND m.at < :until
    WHERE s.agent = :agent AND s.last_at >= :since AND (:session IS NULL OR s.name = :session)
      AND m.origin = 'owner' AND m.audience = 'owner' AND NOT m.noise AND NOT m.forgotten
)
SELECT id, at, text
FROM said
WHERE NOT EXISTS (
    SELECT 1 FROM messages tool
    WHERE tool.session_id = said.session_id AND tool.at >= said.at AND (turn_end IS NULL OR tool.at < turn_end)
      AND tool.role = 'toolResult' AND NOT tool.is_error
      AND tool.speaker IN ('memory_remember', 'memory_correct', 'memory_forget', 'memory_lesson')
)
ORDER BY at, id
