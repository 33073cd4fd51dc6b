-- The audiences of an agent's groups, channels and forum topics. Parameters: :agent
SELECT DISTINCT audience FROM scopes WHERE agent = :agent AND audience GLOB 'chat:*'
