-- How much of each thing the file holds, and when the latest message came. No parameters.
SELECT (SELECT count(*) FROM sessions) AS sessions,
       (SELECT coalesce(max(id), 0) FROM messages) AS messages,  -- a message is blanked, never deleted
       (SELECT count(*) FROM summaries) AS summaries,
       (SELECT count(*) FROM documents) AS documents,
       (SELECT count(*) FROM facts) AS facts,
       (SELECT coalesce(sum(passages), 0) FROM scopes) AS passages,
       (SELECT count(*) FROM passages WHERE embedded = 0) AS pending,
       (SELECT nullif(max(last_at), 0) FROM sessions) AS last_turn_at
