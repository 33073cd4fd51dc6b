-- The fact that now stands for a statement which was corrected before, with its readers' marks.
-- Parameters: :message_id :document_id :text
SELECT f.id, f.agent, f.guild, f.scope
FROM retired_now r CROSS JOIN facts f ON f.id = r.current_id AND NOT f.archived
WHERE (r.message_id = :message_id OR r.document_id = :document_id) AND r.text = :text
