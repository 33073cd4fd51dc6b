-- What rewinds took out of a workspace's files, and did not put back. Parameters: :workspace
SELECT h.removed
FROM audit a
JOIN audit_hunks h ON h.audit_id = a.id
WHERE a.workspace = :workspace AND a.action = 'rewind' AND a.undone_by IS NULL AND NOT h.scaffolding
