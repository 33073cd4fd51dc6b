-- Notes that the host deleted a session, and lists the messages to withdraw. Parameters: :agent :session :at
INSERT INTO deleted_sessions (agent, name, at) VALUES (:agent, :session, :at)
ON CONFLICT DO UPDATE SET at = max(at, :at);

SELECT m.id
FROM sessions s JOIN messages m ON m.session_id = s.id
WHERE s.agent = :agent AND s.name = :session AND m.at <= :at
