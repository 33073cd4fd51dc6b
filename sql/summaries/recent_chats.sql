-- The chats in which someone of this audience spoke, latest first. A chat is a session between resets.
-- Parameters: :agent :audience :limit
WITH beginnings AS (
    SELECT id AS session_id, 0 AS began FROM sessions WHERE agent = :agent
    UNION ALL
    SELECT session_id, at FROM resets JOIN sessions ON id = session_id WHERE agent = :agent
),
chats AS (
    SELECT session_id, began,
           lead(began, 1, 1 << 62) OVER (PARTITION BY session_id ORDER BY began) AS ended
    FROM beginnings
),
last_words AS MATERIALIZED (
    SELECT chats.*,
           (SELECT at FROM messages m
            WHERE m.session_id = chats.session_id AND at >= began AND at < ended
              AND audience = :audience AND origin IN ('owner', 'person') AND NOT noise AND NOT forgotten
            ORDER BY at DESC LIMIT 1) AS spoken_at
    FROM chats
)
SELECT session_id, began FROM last_words WHERE spoken_at IS NOT NULL ORDER BY spoken_at DESC LIMIT :limit
