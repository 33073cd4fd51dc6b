-- A row if anything of a session is withheld, withdrawn or masked here. The host's snapshot of it has it all.
-- Parameters: :name, the host's id of the session
SELECT 1 FROM withheld_messages WHERE session = :name
UNION ALL
SELECT 1 FROM sessions s JOIN withheld_messages w ON w.session_key = s.key AND w.session IS NULL WHERE s.name = :name
UNION ALL
SELECT 1 FROM deleted_sessions WHERE name = :name
UNION ALL
SELECT 1
FROM sessions s JOIN messages m ON m.session_id = s.id
WHERE s.name = :name
  AND (m.id IN (SELECT message_id FROM rewound_messages) OR instr(m.text, '[private]') OR instr(m.text, '[redacted]'))
LIMIT 1
