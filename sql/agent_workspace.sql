-- The folder of the workspace that an agent last used. Every turn may ask this, so it bypasses peewee.
-- Parameters: :agent
SELECT w.path FROM agents a JOIN workspaces w ON w.id = a.workspace WHERE a.name = :agent
