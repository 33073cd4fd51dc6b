-- As document_stamps, for a few files.
-- :workspace, and :paths as a JSON list
SELECT path, stamp, digest FROM documents WHERE workspace = :workspace AND path IN (SELECT value FROM json_each(:paths))
