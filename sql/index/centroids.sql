-- Every cluster's centroid, by scope.
SELECT scope_id, id, centroid FROM clusters ORDER BY scope_id
