-- Takes passages out of every part of the index but the keyword counts. Parameters: :ids as a JSON list
UPDATE scopes SET passages = passages - removed.count
FROM (
    SELECT scope_id, count(*) AS count FROM passages
    WHERE id IN (SELECT value FROM json_each(:ids)) GROUP BY scope_id
) removed
WHERE scopes.id = removed.scope_id;

DELETE FROM codes WHERE (cluster_id, passage_id) IN (
    SELECT cluster_id, passage_id FROM vectors WHERE passage_id IN (SELECT value FROM json_each(:ids))
);
DELETE FROM vectors WHERE passage_id IN (SELECT value FROM json_each(:ids));
DELETE FROM keywords WHERE rowid IN (SELECT value FROM json_each(:ids));
DELETE FROM passages WHERE id IN (SELECT value FROM json_each(:ids))
