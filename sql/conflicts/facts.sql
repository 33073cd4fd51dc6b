-- The facts that hold, with all that comparing them depends on.
-- Parameters: :workspace :now, and :ids as a JSON list, or NULL for all
-- One row:    id, text, category, key, whose it is, the person's own headings above it, when and where it was
--             stated, and whether it has its vector yet
WITH wanted (id) AS (
    SELECT value FROM json_each(:ids) UNION SELECT id FROM facts WHERE :ids IS NULL AND workspace = :workspace
)
SELECT f.id, f.text, f.category, f.key, concat(f.guild, ' ' || iif(f.scope = 'private', f.agent, NULL)),
       iif(f.generated OR p.context GLOB '*Remembered', '', coalesce(p.context, '')),
       f.stated_at, f.source, min(p.embedded)
FROM wanted CROSS JOIN facts f USING (id) LEFT JOIN passages p ON p.fact_id = f.id
WHERE f.document_id IS NOT NULL AND NOT f.archived AND coalesce(f.expires_at > :now, TRUE)
GROUP BY f.id
