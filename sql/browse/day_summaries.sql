-- The summaries of a session that read up to a message of some day. Parameters: :session_id :since :until
SELECT s.id FROM summaries s CROSS JOIN messages m ON m.id = s.last_message_id
WHERE s.session_id = :session_id AND m.at >= :since AND m.at < :until AND s.text != ''
ORDER BY s.id
