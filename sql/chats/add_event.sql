-- Notes an event's place in its transcript. Returns a row if it was new.
-- Parameters: :session_id :event :parent, and :identity, which is NULL unless the event is a message
INSERT INTO transcript_events (session_id, event, parent, message_id)
VALUES (:session_id, :event, :parent, (SELECT id FROM messages WHERE identity = :identity))
ON CONFLICT DO NOTHING
RETURNING event
