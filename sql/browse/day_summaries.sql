-- The summaries of a session that were written in some day, or read up to a message of it.
-- Parameters: :session_id :audience :since :until
SELECT s.id FROM summaries s CROSS JOIN messages m ON m.id = s.last_message_id
WHERE s.session_id = :session_id AND s.audience = :audience AND s.text != ''
  AND (m.at >= :since AND m.at < :until OR s.at >= :since AND s.at < :until)
ORDER BY s.id
