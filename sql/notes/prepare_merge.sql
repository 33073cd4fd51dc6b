-- Before a stale copy's rows join those of its workspace: a fact that both have keeps the earlier age and
-- the present ref, and no text that a later `forget` could not reach is kept for `undo`.
-- :workspace, :stale
UPDATE facts
SET first_seen_at = earlier.first_seen_at
FROM facts earlier
WHERE facts.workspace = :workspace AND earlier.workspace = :stale
  AND earlier.fingerprint = facts.fingerprint AND earlier.first_seen_at < facts.first_seen_at;

DELETE FROM facts
WHERE workspace = :stale AND fingerprint IN (SELECT fingerprint FROM facts WHERE workspace = :workspace);

DELETE FROM audit_hunks
WHERE audit_id IN (SELECT id FROM audit WHERE workspace = :stale)
  AND EXISTS (SELECT 1 FROM audit WHERE workspace = :workspace AND action = 'forget')
