-- The turn that was under way in a session, for a message that arrives without its prompt.
-- Parameters: :agent :name (the session's), :key, :at
-- One row:    whether that prompt was withheld; and the time and text of the last one that was stored
WITH prompt AS (
    SELECT m.at, m.text
    FROM sessions s JOIN messages m ON m.session_id = s.id
    WHERE s.agent = :agent AND s.name = :name AND m.at <= :at AND m.role = 'user'
    ORDER BY m.at DESC, m.id DESC LIMIT 1
)
SELECT EXISTS (SELECT 1 FROM withheld_messages
               WHERE (session = :name OR session IS NULL AND session_key = :key)
                 AND at <= :at AND at > coalesce((SELECT at FROM prompt), -1)),
       coalesce((SELECT at FROM prompt), :at), coalesce((SELECT text FROM prompt), '')
