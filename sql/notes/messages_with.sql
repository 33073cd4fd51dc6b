-- What the owner has said to an agent with these letters in it, oldest first. Parameters: :agent :part
SELECT m.id, m.text, s.key, m.audience
FROM sessions s CROSS JOIN messages m ON m.session_id = s.id
WHERE s.agent = :agent AND m.origin = 'owner' AND NOT m.noise AND instr(lower(m.text), lower(:part))
ORDER BY m.at, m.id
