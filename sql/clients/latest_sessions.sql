-- All that was said and done in a project's latest sessions on a branch, or on any if :branch is ''.
-- Rows are `Record`s (engine/clients/records.py). Parameters: :agent :audiences (a JSON list) :branch :limit
WITH recent AS (
    SELECT id, name, last_at FROM sessions
    WHERE agent = :agent AND audience IN (SELECT value FROM json_each(:audiences))
    ORDER BY last_at DESC LIMIT 200
),
chosen AS (
    SELECT * FROM recent
    -- A session that names no branch may have been on this one.
    WHERE (SELECT count(*) AND (:branch = '' OR coalesce(max(blocks ->> '$[0].branch' = :branch), TRUE))
           FROM messages WHERE session_id = recent.id AND role IN ('user', 'assistant') AND NOT noise AND NOT forgotten)
    ORDER BY last_at DESC LIMIT :limit
)
SELECT m.id, chosen.name, m.at, iif(m.role = 'work', m.speaker, m.role), m.text, m.blocks ->> '$[0].branch'
FROM chosen JOIN messages m ON m.session_id = chosen.id
WHERE NOT m.noise AND NOT m.forgotten AND m.text <> '' AND m.speaker IS NOT 'read'
  -- The client's own notices are no requests, but a plan that it hands back is one.
  AND (m.role <> 'user' OR m.origin = 'owner' OR m.text GLOB '*' || char(10) || '#*')
ORDER BY chosen.last_at, chosen.id, m.at, m.id
