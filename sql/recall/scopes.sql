-- The scopes a caller may search, as a JSON list. Every later step reads only these.
-- Parameters: :agent :workspace, :audiences and :shelves as JSON lists, :is_owner :every_chat
SELECT json_group_array(id)
FROM scopes
WHERE agent IN (:agent, '*')
  AND workspace IN ('', :workspace)
  AND shelf IN (SELECT value FROM json_each(:shelves))
  AND passages > 0
  AND (audience IN (SELECT value FROM json_each(:audiences))
       OR (:is_owner AND audience GLOB 'guild:*')  -- these stand in the owner's own files
       OR (:is_owner AND audience GLOB 'project:*')  -- the owner's work in coding clients
       OR :every_chat)
