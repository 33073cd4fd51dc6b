-- The files that hold some facts. Parameters: :workspace, and :facts as a JSON list of fingerprints
SELECT DISTINCT d.path
FROM facts f
JOIN documents d ON d.id = f.document_id
WHERE f.workspace = :workspace AND f.fingerprint IN (SELECT value FROM json_each(:facts))
