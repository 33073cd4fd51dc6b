-- The time of the last message, dated file or summary before :at, or NULL.
-- Parameters: :agent :at, :scopes as a JSON list
SELECT max(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY messages_by_day CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at < :at AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at DESC LIMIT 1
    ) AS at
    UNION ALL
    SELECT (
        SELECT max(at) FROM passages INDEXED BY notes_by_day
        WHERE scope_id = scope.value AND at < :at AND document_id IS NOT NULL
    ) FROM json_each(:scopes) scope
    UNION ALL
    SELECT (
        SELECT u.at FROM summaries u CROSS JOIN sessions s ON s.id = u.session_id
        WHERE u.at < :at AND u.text != '' AND s.agent = :agent
        ORDER BY u.at DESC LIMIT 1
    )
)
