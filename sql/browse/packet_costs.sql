-- For each of some days: an agent's prompts, how many of them got a packet, and those packets' bytes.
-- It reads only the index. Parameters: :agent, :days as a JSON list of [from, until]
WITH day AS MATERIALIZED (SELECT key AS place, value ->> 0 AS since, value ->> 1 AS until FROM json_each(:days))
SELECT (
    SELECT json_array(count(*), count(nullif(size, 0)), total(size))
    FROM (
        SELECT coalesce(erased_chars, length(CAST(text AS BLOB))) AS size
        FROM packets INDEXED BY packets_by_time
        WHERE agent = :agent AND at >= since AND at < until
    )
)
FROM day
ORDER BY place
