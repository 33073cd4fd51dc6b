-- Puts every embedded passage back in the backlog, because the model has changed.
UPDATE passages SET embedded = 0 WHERE id IN (SELECT passage_id FROM vectors);
UPDATE scopes SET clustered = 0;
DELETE FROM codes;
DELETE FROM vectors;
DELETE FROM clusters
