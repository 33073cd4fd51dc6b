-- How many files a workspace has, and how many passages the whole index. Parameters: :workspace
SELECT (SELECT count(*) FROM documents WHERE workspace = :workspace),
       (SELECT coalesce(sum(passages), 0) FROM scopes)
