-- Adds to keywords' counts, or takes from them. Parameters: :scope_id, :changes as {"term": change}
INSERT INTO keyword_counts (scope_id, term, passages)
SELECT :scope_id, key, value FROM json_each(:changes) WHERE true
ON CONFLICT DO UPDATE SET passages = passages + excluded.passages;

DELETE FROM keyword_counts
WHERE scope_id = :scope_id AND passages <= 0
  AND term IN (SELECT key FROM json_each(:changes) WHERE value < 0)
