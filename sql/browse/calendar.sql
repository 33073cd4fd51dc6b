-- For each of some days, how many turns there were, counted up to :most, and whether any note is dated then.
-- Parameters: :agent :most, and as JSON lists :scopes (of notes) and :days, as [[from, until], …]
WITH day AS MATERIALIZED (SELECT key AS place, value ->> 0 AS since, value ->> 1 AS until FROM json_each(:days))
SELECT (
           SELECT count(*) FROM (
               SELECT 1 FROM messages m INDEXED BY turns_by_time CROSS JOIN sessions s ON s.id = m.session_id
               WHERE m.at >= since AND m.at < until AND s.agent = :agent
                 AND m.origin IN ('owner', 'person') AND NOT m.noise AND NOT m.forgotten
               LIMIT :most
           )
       ) AS turns,
       EXISTS (
           SELECT 1 FROM json_each(:scopes) scope CROSS JOIN passages p
           WHERE p.scope_id = scope.value AND p.at >= since AND p.at < until
       ) AS has_notes
FROM day
ORDER BY place
