-- Empties the index, so that it can be derived again.
INSERT INTO keywords (keywords) VALUES ('delete-all');
DELETE FROM keyword_counts;
DELETE FROM speakers;
DELETE FROM codes;
DELETE FROM vectors;
DELETE FROM clusters;
DELETE FROM passages;
DELETE FROM threads;
DELETE FROM scopes
