-- The workspace an agent last used. Every turn may ask this, so it bypasses peewee. Parameters: :agent
SELECT workspace FROM agents WHERE name = :agent
