-- The time of the first message or dated writing from :at on, or NULL. Parameters: :agent :at, :scopes as a JSON list
SELECT min(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY messages_by_day CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at >= :at AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at LIMIT 1
    ) AS at
    UNION ALL
    SELECT (
        SELECT min(at) FROM passages INDEXED BY writings_by_day
        WHERE scope_id = scope.value AND at >= :at AND message_id IS NULL
    ) FROM json_each(:scopes) scope
)
