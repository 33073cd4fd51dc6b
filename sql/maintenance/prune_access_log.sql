-- Deletes a batch of the access rows of old packets, and gives a row for each. Searches are kept, since
-- tiers are worked out from them. Parameters: :before, :batch
DELETE FROM access_log
WHERE id IN (SELECT id FROM access_log WHERE route = 'packet' ORDER BY id LIMIT :batch) AND at < :before
RETURNING 1
