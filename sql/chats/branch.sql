-- The way from an event back to the start of its transcript: each event, and its message if it is one.
-- Parameters: :session_id :event
WITH RECURSIVE branch (event, parent, message_id) AS (
    SELECT event, parent, message_id FROM transcript_events WHERE session_id = :session_id AND event = :event
    UNION
    SELECT e.event, e.parent, e.message_id
    FROM branch JOIN transcript_events e ON e.session_id = :session_id AND e.event = branch.parent
)
SELECT event, message_id FROM branch
