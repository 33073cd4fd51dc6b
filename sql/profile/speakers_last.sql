-- A message, and the few that its speaker sent just before it in that chat, newest first. Parameters: :id :pause
SELECT earlier.text
FROM messages m
CROSS JOIN messages earlier ON earlier.session_id = m.session_id AND earlier.at BETWEEN m.at - :pause AND m.at
WHERE m.id = :id AND earlier.id <= m.id AND NOT earlier.noise AND NOT earlier.forgotten
  AND (earlier.origin, earlier.audience) = (m.origin, m.audience) AND earlier.speaker IS m.speaker
ORDER BY earlier.at DESC, earlier.id DESC
LIMIT 4
