-- How each file of a workspace looked when it was last imported. Answered from an index alone.
-- :workspace
SELECT path, stamp, digest FROM documents INDEXED BY document_stamps WHERE workspace = :workspace
