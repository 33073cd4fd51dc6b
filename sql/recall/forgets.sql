-- How many forgets there have been.
SELECT count(*) FROM forgets
