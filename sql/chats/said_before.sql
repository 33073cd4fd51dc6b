-- The last thing that a person or the assistant said in a session before some time. Parameters: :agent :name :at
SELECT m.text
FROM sessions s JOIN messages m ON m.session_id = s.id
WHERE s.agent = :agent AND s.name = :name AND m.at <= :at AND m.role IN ('user', 'assistant') AND m.text <> ''
ORDER BY m.at DESC, m.id DESC
LIMIT 1
