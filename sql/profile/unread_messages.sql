-- What the owner typed in private or in a project, to any agent, after some message: its id, text and audience,
-- and the id and text of what they typed just before in that session, if it was within :pause milliseconds.
-- Parameters: :after :pause :limit
SELECT m.id, m.text, m.audience, before.id, before.text
FROM messages m NOT INDEXED  -- by id, so an idle cycle reads nothing
LEFT JOIN messages before ON before.id = (
    SELECT id FROM messages
    WHERE session_id = m.session_id AND at BETWEEN m.at - :pause AND m.at AND id < m.id AND origin = 'owner'
    ORDER BY at DESC LIMIT 1
)
WHERE m.id > :after AND m.origin = 'owner' AND (m.audience = 'owner' OR m.audience GLOB 'project:*')
  AND NOT m.noise AND NOT m.forgotten
ORDER BY m.id
LIMIT :limit
