-- Deletes a batch of old packets, and gives a row for each. Ids follow time, so only the oldest rows are
-- read. Parameters: :before, :batch
DELETE FROM packets
WHERE id IN (SELECT id FROM packets ORDER BY id LIMIT :batch) AND at < :before
RETURNING 1
