-- Takes what was forgotten out of the engine's own records.
-- Parameters: :workspace, :packets_since, and as JSON lists :facts (fingerprints), :messages (ids),
-- :packets and :trimmed (refs), and :changes ([id, time] of each)
DELETE FROM facts
WHERE workspace = :workspace AND document_id IS NULL AND fingerprint IN (SELECT value FROM json_each(:facts));

DELETE FROM trimmed_results
WHERE ref IN (SELECT value FROM json_each(:trimmed)) OR message_id IN (SELECT value FROM json_each(:messages));

-- A packet keeps its refs, without their checksums: a later forget needs to know what else it carried.
UPDATE packets
SET text = '', query = '', candidates = '[]', method = 'skipped: forgotten',
    erased_chars = coalesce(erased_chars, length(text)),
    refs = (SELECT json_group_array(substr(value, 1, instr(value || '#', '#') - 1)) FROM json_each(refs))
WHERE ref IN (SELECT value FROM json_each(:packets)) OR at < :packets_since;

-- A change stays in the history, but can no longer be undone.
DELETE FROM audit_hunks WHERE audit_id IN (
    SELECT id FROM audit WHERE (id, at) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:changes))
);
UPDATE audit SET reason = '' WHERE (id, at) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:changes))
