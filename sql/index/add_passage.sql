-- Adds one passage. Parameters: its columns.
INSERT INTO passages (
    id, scope_id, origin, speaker, at, about_from, about_to, valid_until, prior, part, marks, asks, digest,
    embedded, message_id, summary_id, document_id, fact_id, line, start, length, context, text
) VALUES (
    :id, :scope_id, :origin, :speaker, :at, :about_from, :about_to, :valid_until, :prior, :part, :marks,
    :asks, :digest, :embedded, :message_id, :summary_id, :document_id, :fact_id, :line, :start,
    length(:text), :context, iif(:start IS NULL, :text, NULL)
)
