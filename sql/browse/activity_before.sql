-- The time of the last message or dated writing before :at, or NULL. Parameters: :agent :at, :scopes as a JSON list
SELECT max(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY messages_by_day CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at < :at AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at DESC LIMIT 1
    ) AS at
    UNION ALL
    SELECT (
        SELECT max(at) FROM passages INDEXED BY writings_by_day
        WHERE scope_id = scope.value AND at < :at AND message_id IS NULL
    ) FROM json_each(:scopes) scope
)
