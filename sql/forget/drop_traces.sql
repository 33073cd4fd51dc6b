-- Removes the engine's own records of what was forgotten. An audit row stays, without its words.
-- Parameters, each a JSON list: :facts :packets :changes (ids) and :trimmed (refs)
DELETE FROM facts WHERE document_id IS NULL AND id IN (SELECT value FROM json_each(:facts));
DELETE FROM packets WHERE id IN (SELECT value FROM json_each(:packets));
DELETE FROM trimmed_results WHERE ref IN (SELECT value FROM json_each(:trimmed));
DELETE FROM audit_hunks WHERE audit_id IN (SELECT value FROM json_each(:changes));
UPDATE audit SET reason = '' WHERE id IN (SELECT value FROM json_each(:changes))
