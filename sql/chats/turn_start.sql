-- For a reply that arrives without its prompt: whether that prompt was withheld, and whether it has a
-- private part. Parameters: :agent :name (the session's), :key, :at, :placeholder
WITH prompt AS (
    SELECT m.at, instr(m.text, :placeholder) > 0 AS has_private_part
    FROM sessions s JOIN messages m ON m.session_id = s.id
    WHERE s.agent = :agent AND s.name = :name AND m.at <= :at AND m.role = 'user'
    ORDER BY m.at DESC, m.id DESC LIMIT 1
)
SELECT EXISTS (SELECT 1 FROM withheld_messages
               WHERE session_key = :key AND at <= :at AND at > coalesce((SELECT at FROM prompt), -1)),
       coalesce((SELECT has_private_part FROM prompt), 0)
