-- Every id of a project, the present one first. Parameters: :project
-- Links are followed both ways, since two homes that were merged may each have joined one to the other.
WITH RECURSIVE family (id) AS (
    SELECT :project
    UNION
    SELECT iif(l.project = f.id, l.joined_to, l.project)
    FROM family f JOIN project_links l ON f.id IN (l.project, l.joined_to)
)
SELECT id FROM family ORDER BY id IN (SELECT project FROM project_links), id
