-- What the owner typed in private, to any agent, after some message: its id, its text, and the id of what they
-- typed just before in that session, if it was within :pause milliseconds. Parameters: :after :pause :limit
SELECT m.id, m.text,
       (SELECT id FROM messages
        WHERE session_id = m.session_id AND at BETWEEN m.at - :pause AND m.at AND id < m.id AND origin = 'owner'
        ORDER BY at DESC LIMIT 1)
FROM messages m NOT INDEXED  -- by id, so an idle cycle reads nothing
WHERE m.id > :after AND m.origin = 'owner' AND m.audience = 'owner' AND NOT m.noise AND NOT m.forgotten
ORDER BY m.id
LIMIT :limit
