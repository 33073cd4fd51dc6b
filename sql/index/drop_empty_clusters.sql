-- Parameters: :scope_id
DELETE FROM clusters
WHERE scope_id = :scope_id AND NOT EXISTS (SELECT 1 FROM codes WHERE cluster_id = clusters.id)
