-- Store a document's outline.
-- :document_id, :outline
INSERT OR REPLACE INTO outlines (document_id, outline) VALUES (:document_id, :outline)
