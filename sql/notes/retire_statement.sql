-- Note one place of a statement as retired, unless it is already. Gives the row's id if it was not.
-- Parameters: :workspace :message_id :document_id :text :audience :fact_id :now
INSERT INTO retired_statements (workspace, message_id, document_id, text, audience, fact_id, at)
VALUES (:workspace, :message_id, :document_id, :text, :audience, :fact_id, :now)
ON CONFLICT DO UPDATE SET fact_id = :fact_id, at = :now, undone = FALSE
WHERE NOT EXISTS (SELECT 1 FROM retired_now n WHERE n.id = retired_statements.id)
RETURNING id
