-- Point each superseded fact at its next value and its newest. The files only say that they share a key.
-- :workspace, and :keys as a JSON list
WITH lineage AS (
    SELECT id, superseded_at,
           lead(id) OVER values_in_order AS next_id,
           last_value(id) OVER values_in_order AS last_id,
           last_value(superseded_at IS NULL) OVER values_in_order AS has_current
    FROM facts
    WHERE workspace = :workspace AND key IN (SELECT value FROM json_each(:keys)) AND document_id IS NOT NULL
    WINDOW values_in_order AS (
        PARTITION BY key, guild, iif(guild IS NOT NULL OR scope = 'private', agent, NULL)
        ORDER BY superseded_at NULLS LAST, archived DESC, line
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
),
links AS (
    SELECT id,
           iif(superseded_at IS NOT NULL, next_id, NULL) AS next_id,
           iif(superseded_at IS NOT NULL AND has_current, last_id, NULL) AS last_id
    FROM lineage
)
UPDATE facts
SET superseded_by = links.next_id, current_id = links.last_id
FROM links
WHERE facts.id = links.id AND (superseded_by, current_id) IS NOT (links.next_id, links.last_id)
