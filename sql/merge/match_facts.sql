-- Finds here the files and facts of a workspace of theirs, once the Markdown is merged, and gives each fact the
-- earlier of the two times at which it was first seen. Returns the files of those whose time changed.
-- Parameters: :theirs :ours
INSERT OR REPLACE INTO theirs.ids VALUES ('workspaces', :theirs, :ours);

INSERT OR REPLACE INTO theirs.ids
SELECT 'documents', t.id, o.id
FROM theirs.documents t JOIN main.documents o ON o.workspace = :ours AND o.path = t.path
WHERE t.workspace = :theirs;

INSERT OR REPLACE INTO theirs.ids
SELECT 'facts', t.id, (
    SELECT id FROM (
        -- Compared here, because the oldest SQLite that we allow cannot see `t` from an ORDER BY.
        SELECT id, superseded_at IS t.superseded_at AS ended_alike, archived = t.archived AS filed_alike
        FROM main.facts
        WHERE workspace = :ours AND fingerprint = t.fingerprint AND document_id IS NOT NULL
    )
    ORDER BY ended_alike DESC, filed_alike DESC LIMIT 1
)
FROM theirs.facts t
WHERE t.workspace = :theirs AND t.document_id IS NOT NULL;

UPDATE main.facts SET first_seen_at = t.first_seen_at
FROM theirs.facts t
JOIN theirs.ids ON kind = 'facts' AND ids.theirs = t.id
WHERE main.facts.id = ids.ours AND t.workspace = :theirs AND t.first_seen_at < main.facts.first_seen_at
  AND t.archived = main.facts.archived
RETURNING (SELECT path FROM main.documents WHERE id = document_id)
