-- Moves a vector to another cluster, if both still exist. Parameters: :id :cluster_id
UPDATE codes SET cluster_id = :cluster_id
WHERE passage_id = :id AND cluster_id = (SELECT cluster_id FROM vectors WHERE passage_id = :id)
  AND EXISTS (SELECT 1 FROM clusters WHERE id = :cluster_id);

UPDATE vectors SET cluster_id = :cluster_id WHERE passage_id = :id AND changes() = 1
