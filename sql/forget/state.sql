-- How far memory has got, so that a plan made without the write lock can be checked under it.
-- Parameters: :workspace
-- One row:    the last message's id, and a text that changes with any stored file or audited change
SELECT (SELECT coalesce(max(id), 0) FROM messages),
       json_array((SELECT max(id) FROM audit),
                  (SELECT group_concat(path || digest) FROM documents WHERE workspace = :workspace))
