-- A project's message and what followed it: in its session, and then in those that began later.
-- Rows are `Record`s (engine/clients/records.py). Parameters: :agent :audiences (a JSON list) :id
WITH first AS (SELECT * FROM messages WHERE id = :id AND audience IN (SELECT value FROM json_each(:audiences))),
following AS (
    SELECT s.id
    FROM first f JOIN sessions s ON s.agent = :agent AND s.last_at >= f.at
    WHERE s.audience IN (SELECT value FROM json_each(:audiences))
      AND (s.id = f.session_id OR (SELECT min(at) FROM messages WHERE session_id = s.id) > f.at)
    ORDER BY s.id <> f.session_id, s.last_at
    LIMIT 3
)
SELECT m.id, (SELECT name FROM sessions WHERE id = m.session_id), m.at, iif(m.role = 'work', m.speaker, m.role), m.text, NULL
FROM first f JOIN messages m ON m.session_id IN following AND m.at >= f.at AND (m.at > f.at OR m.id >= f.id)
WHERE NOT m.noise AND NOT m.forgotten AND m.text <> ''
ORDER BY m.session_id <> f.session_id, m.at, m.id
LIMIT 150
