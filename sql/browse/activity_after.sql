-- The time of the first turn or dated note from :at on, or NULL. Parameters: :agent :at, :scopes (of notes) as a JSON list
SELECT min(at) FROM (
    SELECT (
        SELECT m.at FROM messages m INDEXED BY turns_by_time CROSS JOIN sessions s ON s.id = m.session_id
        WHERE m.at >= :at AND s.agent = :agent
          AND m.origin IN ('owner', 'person') AND NOT m.noise AND NOT m.forgotten
        ORDER BY m.at LIMIT 1
    ) AS at
    UNION ALL
    SELECT (SELECT min(at) FROM passages WHERE scope_id = scope.value AND at >= :at) FROM json_each(:scopes) scope
)
