-- The passages of a scope that have a vector. Parameters: :scope_id
SELECT k.passage_id FROM clusters c CROSS JOIN codes k ON k.cluster_id = c.id WHERE c.scope_id = :scope_id
