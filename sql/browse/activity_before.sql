-- The time of the last turn or dated note before :at, or NULL. Parameters: :agent :at, :scopes (of notes) as a JSON list
SELECT max(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY turns_by_time CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at < :at AND s.agent = :agent
          AND m.origin IN ('owner', 'person') AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at DESC LIMIT 1
    ) AS at
    UNION ALL
    SELECT (SELECT max(at) FROM passages WHERE scope_id = scope.value AND at < :at) FROM json_each(:scopes) scope
)
