-- The ids of the owner's private prompts that an agent's chats have rewound, the latest first. Parameters: :agent
SELECT m.id
FROM rewound_messages r
CROSS JOIN messages m ON m.id = r.message_id
CROSS JOIN sessions s ON s.id = m.session_id
WHERE s.agent = :agent AND m.origin = 'owner' AND (m.audience = 'owner' OR m.audience GLOB 'project:*')
ORDER BY r.message_id DESC
