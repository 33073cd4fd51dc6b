-- How many passages wait for the vectors of their parts.
SELECT count(*) FROM vectors WHERE parts IS NULL
