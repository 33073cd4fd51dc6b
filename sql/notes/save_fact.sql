-- Store a fact as its file now has it. With :id it updates that row, keeping its age and links.
-- Parameters: one for each column below; :id is NULL for a new fact.
INSERT INTO facts (id, workspace, fingerprint, document_id, line, archived, generated, priority, category,
                   topic, key, agent, guild, scope, source, importance, first_seen_at, stated_at,
                   expires_at, superseded_at, title, text)
VALUES (:id, :workspace, :fingerprint, :document_id, :line, :archived, :generated, :priority, :category,
        :topic, :key, :agent, :circle, :scope, :source, :importance, :first_seen_at, :stated_at,
        :expires_at, :superseded_at, :title, :text)
ON CONFLICT (id) DO UPDATE
SET (fingerprint, document_id, line, archived, generated, priority, category, topic, key, agent, guild,
     scope, source, importance, stated_at, expires_at, superseded_at, title, text, removed_at)
  = (:fingerprint, :document_id, :line, :archived, :generated, :priority, :category, :topic, :key, :agent,
     :circle, :scope, :source, :importance, :stated_at, :expires_at, :superseded_at, :title, :text, NULL),
    superseded_by = iif(:superseded_at IS NULL, NULL, superseded_by),
    current_id = iif(:superseded_at IS NULL, NULL, current_id)
RETURNING id
