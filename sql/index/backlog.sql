-- How many passages wait for a vector, and in how many threads (Moon's "docs").
SELECT count(*), count(DISTINCT id >> 24) FROM passages WHERE embedded = 0
