-- What `remove` and rewinds took out of a workspace's files for good. Parameters: :workspace
SELECT h.removed
FROM audit a
JOIN audit_hunks h ON h.audit_id = a.id
WHERE a.workspace = :workspace AND a.action IN ('remove', 'rewind') AND a.undone_by IS NULL AND NOT h.scaffolding
