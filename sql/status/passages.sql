-- How many passages an agent has, and how many of them wait for a vector. Parameters: :agent :workspace
WITH own AS (SELECT id, passages FROM scopes WHERE agent = :agent OR (agent = '*' AND workspace = :workspace))
SELECT (SELECT coalesce(sum(passages), 0) FROM own) AS passages,
       (SELECT count(*) FROM passages INDEXED BY passages_to_embed
        WHERE embedded = 0 AND scope_id IN (SELECT id FROM own)) AS pending
