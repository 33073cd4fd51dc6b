-- The project ids that have a folder or any memory.
SELECT project FROM checkouts
UNION
SELECT substr(audience, length('project:') + 1) FROM scopes WHERE audience GLOB 'project:*' AND passages > 0
