-- The current facts that are about the owner, as one agent may know them: id, subject, text, file and line, time.
-- Parameters: :agent :workspace :now
SELECT f.id, e.subject, f.text, d.path || ':' || f.line, f.stated_at
FROM profile_entries e
CROSS JOIN facts f ON f.id = e.fact_id
CROSS JOIN documents d ON d.id = f.document_id
WHERE e.subject IS NOT NULL AND f.workspace = :workspace AND f.guild IS NULL
  AND (f.scope IS NOT 'private' OR f.agent IS NULL OR lower(f.agent) = :agent)
  AND f.superseded_at IS NULL AND NOT f.archived AND coalesce(f.expires_at > :now, TRUE)
ORDER BY f.id
