-- Packet sizes and latency over the latest prompts, in runs of equal length, newest run first.
-- Parameters: :agent :run (prompts in a run) :runs
WITH latest AS (
    SELECT id, elapsed_ms, length(text) AS chars FROM packets WHERE +agent = :agent ORDER BY id DESC LIMIT :run * :runs
),
numbered AS (
    SELECT *, (row_number() OVER (ORDER BY id DESC) - 1) / :run AS run FROM latest
)
SELECT count(*) AS prompts,
       count(nullif(chars, 0)) AS packets,
       CAST(coalesce(median(nullif(chars, 0)), 0) AS INTEGER) AS median_chars,
       max(chars) AS max_chars,
       round(median(elapsed_ms), 1) AS median_ms,
       round(percentile(elapsed_ms, 95), 1) AS p95_ms
FROM numbered
GROUP BY run
ORDER BY run
