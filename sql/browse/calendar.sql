-- For each of some days, its messages, counted up to :most, and whether a file or a summary is dated then.
-- Parameters: :agent :most, and as JSON lists :scopes and :days, as [[from, until], …]
WITH day AS MATERIALIZED (SELECT key AS place, value ->> 0 AS since, value ->> 1 AS until FROM json_each(:days))
SELECT (
           SELECT count(*) FROM (
               SELECT 1 FROM messages m INDEXED BY messages_by_day CROSS JOIN sessions s ON s.id = m.session_id
               WHERE m.at >= since AND m.at < until AND s.agent = :agent AND NOT m.noise AND NOT m.forgotten
               LIMIT :most
           )
       ) AS messages,
       EXISTS (
           SELECT 1 FROM json_each(:scopes) scope CROSS JOIN passages p INDEXED BY notes_by_day
           WHERE p.scope_id = scope.value AND p.at >= since AND p.at < until AND p.document_id IS NOT NULL
       ) OR EXISTS (
           SELECT 1 FROM summaries u CROSS JOIN sessions s ON s.id = u.session_id
           WHERE u.at >= since AND u.at < until AND u.text != '' AND s.agent = :agent
       ) AS has_notes
FROM day
ORDER BY place
