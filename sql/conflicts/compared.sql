-- All that a comparison of the current facts depends on, as one text, so that an unchanged set is known as such.
-- Parameters: :workspace :now
SELECT json_group_array(json_array(
           f.id, f.text, f.key, f.category, f.guild, f.scope, f.agent, f.generated, f.source, f.stated_at,
           p.context, p.embedded))
FROM facts f
LEFT JOIN passages p ON p.fact_id = f.id
WHERE f.workspace = :workspace AND f.document_id IS NOT NULL AND NOT f.archived
  AND coalesce(f.expires_at > :now, TRUE)
