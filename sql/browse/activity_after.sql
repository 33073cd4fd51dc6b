-- The time of the first message, dated file or summary from :at on, or NULL.
-- Parameters: :agent :at, :scopes as a JSON list
SELECT min(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY messages_by_day CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at >= :at AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at LIMIT 1
    ) AS at
    UNION ALL
    SELECT (
        SELECT min(at) FROM passages INDEXED BY notes_by_day
        WHERE scope_id = scope.value AND at >= :at AND document_id IS NOT NULL
    ) FROM json_each(:scopes) scope
    UNION ALL
    SELECT (
        SELECT u.at FROM summaries u CROSS JOIN sessions s ON s.id = u.session_id
        WHERE u.at >= :at AND u.text != '' AND s.agent = :agent
        ORDER BY u.at LIMIT 1
    )
)
