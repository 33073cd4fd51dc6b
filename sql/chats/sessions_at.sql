-- The names of the agent's other sessions that have a message of this very millisecond.
-- No row if this session has stored the message itself. Parameters: :session_id :agent :at :identity
SELECT name
FROM sessions
WHERE id IN (SELECT session_id FROM messages WHERE at = :at AND session_id <> :session_id)
  AND +agent = :agent
  AND NOT EXISTS (SELECT 1 FROM messages WHERE identity = :identity)
