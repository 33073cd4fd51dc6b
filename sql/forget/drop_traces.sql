-- Takes what was forgotten out of the engine's own records.
-- Parameters: :workspace, and as JSON lists :facts and :whole_facts (fingerprints), :messages (ids),
-- :trimmed (refs), and :changes ([id, time] of each)
-- What a forgotten correction replaced does not hold again.
UPDATE retired_statements SET fact_id = NULL WHERE fact_id IN (
    SELECT id FROM facts
    WHERE workspace = :workspace AND document_id IS NULL AND fingerprint IN (SELECT value FROM json_each(:whole_facts))
);

DELETE FROM facts
WHERE workspace = :workspace AND document_id IS NULL AND fingerprint IN (SELECT value FROM json_each(:facts));

DELETE FROM trimmed_results
WHERE ref IN (SELECT value FROM json_each(:trimmed)) OR message_id IN (SELECT value FROM json_each(:messages));

-- A change stays in the history, but can no longer be undone.
DELETE FROM audit_hunks WHERE audit_id IN (
    SELECT id FROM audit WHERE (id, at) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:changes))
);
UPDATE audit SET reason = '' WHERE (id, at) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:changes))
