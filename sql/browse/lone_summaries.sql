-- The last summary that each of an agent's chats was given in a day. Parameters: :agent :since :until
SELECT max(u.id), s.id, s.key, u.audience
FROM summaries u CROSS JOIN sessions s ON s.id = u.session_id
WHERE u.at >= :since AND u.at < :until AND u.text != '' AND s.agent = :agent
GROUP BY s.id, u.audience
