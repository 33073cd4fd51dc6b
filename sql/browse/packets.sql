-- A page of the prompts that an agent was asked for a packet for, newest first.
-- Parameters: :agent :limit :offset
SELECT p.ref, p.at, s.key, p.method = 'skipped: forgotten', substr(p.query, 1, 300),
       length(p.text) + coalesce(p.erased_chars, 0), json_array_length(p.refs)
FROM packets p INDEXED BY packets_by_time
LEFT JOIN sessions s ON s.agent = p.agent AND s.name = p.session
WHERE p.agent = :agent
ORDER BY p.at DESC
LIMIT :limit OFFSET :offset
