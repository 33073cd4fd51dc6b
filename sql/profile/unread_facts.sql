-- Facts that the profile has not read, newest first: id, category, whether distillation wrote it, text.
-- Parameters: :limit
SELECT f.id, f.category, f.generated, f.text
FROM facts f
WHERE f.document_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM profile_entries WHERE fact_id = f.id)
ORDER BY f.id DESC
LIMIT :limit
