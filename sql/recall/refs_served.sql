-- The lines that a session's packets have carried since its last reset before :at.
-- Parameters: :agent :session :at
SELECT DISTINCT line.value
FROM packets p, json_each(p.refs) line
WHERE p.agent = :agent AND p.session = :session
  AND p.at >= (SELECT coalesce(max(r.at), 0)
               FROM resets r JOIN sessions s ON s.id = r.session_id
               WHERE s.agent = :agent AND s.name = :session AND r.at <= :at)
