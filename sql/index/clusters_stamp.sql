-- One row, which differs whenever the clusters do: a centroid never changes, and an id is never used again.
SELECT (SELECT count(*) FROM clusters), max(id), code FROM clusters
