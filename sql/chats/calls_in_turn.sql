-- The blocks of the rewound replies to a prompt. Parameters: :session_id, :prompt (its id)
SELECT m.blocks
FROM rewound_messages r
CROSS JOIN messages m ON m.id = r.message_id
WHERE m.session_id = :session_id AND m.blocks IS NOT NULL AND r.message_id > :prompt
  AND NOT EXISTS (
      SELECT 1 FROM messages next
      WHERE next.id > :prompt AND next.id < m.id AND +next.session_id = :session_id AND next.role = 'user'
  )
