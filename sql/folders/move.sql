-- Follow an attached folder to its new path, so that its notes keep their refs and vectors.
-- Parameters: :folder_id :former :path
UPDATE folders SET path = :path WHERE id = :folder_id;
UPDATE documents SET path = :path || substr(path, length(:former) + 1)
WHERE workspace = 'folder:' || :folder_id AND :path <> :former
