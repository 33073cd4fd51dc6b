-- An agent's session keys, latest first, without those of scheduled jobs and subagents.
-- It steps through the index from key to key, so the number of sessions under a key does not matter.
-- Parameters: :prefix, as in 'agent:main:'
WITH RECURSIVE chat (key) AS (
    SELECT :prefix
    UNION ALL
    SELECT (
        SELECT min(s.key) FROM sessions s
        WHERE s.key > CASE  -- ';' follows ':', so each of these skips a whole family of keys
            WHEN chat.key GLOB :prefix || 'cron:*' THEN :prefix || 'cron;'
            WHEN chat.key GLOB :prefix || 'subagent:*' THEN :prefix || 'subagent;'
            ELSE chat.key
        END AND s.key < :prefix || char(0x10FFFF)
    )
    FROM chat WHERE key IS NOT NULL
)
SELECT key FROM chat
WHERE key > :prefix AND key NOT GLOB :prefix || 'cron:*' AND key NOT GLOB :prefix || 'subagent:*'
ORDER BY (SELECT max(last_at) FROM sessions WHERE key = chat.key) DESC, key
