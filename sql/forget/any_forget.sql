-- One row if anything was ever forgotten.
SELECT 1 FROM forgets LIMIT 1
