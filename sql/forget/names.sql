-- The names of the tombstones that this database has had.
SELECT name FROM forgets
