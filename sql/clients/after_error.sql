-- A failed command and what followed it: in its session, and then in those of the project that began later.
-- Parameters: :id, :audiences as a JSON list, :limit
WITH failure AS (SELECT m.*, s.agent FROM messages m JOIN sessions s ON s.id = m.session_id WHERE m.id = :id),
following AS (
    SELECT s.id
    FROM failure f JOIN sessions s ON s.agent = f.agent AND s.last_at >= f.at
    WHERE s.audience IN (SELECT value FROM json_each(:audiences))
      AND (s.id = f.session_id OR (SELECT min(at) FROM messages WHERE session_id = s.id) > f.at)
    ORDER BY s.id <> f.session_id, s.last_at
    LIMIT 4
)
SELECT m.id, m.session_id, m.at, iif(m.role = 'work', m.speaker, m.origin), m.text
FROM failure f JOIN messages m ON m.session_id IN following AND m.at >= f.at AND (m.at > f.at OR m.id >= f.id)
WHERE NOT m.noise AND NOT m.forgotten AND m.text <> ''
ORDER BY m.at, m.id
LIMIT :limit
