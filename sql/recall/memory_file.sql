-- The stored MEMORY.md of a workspace. Parameters: :workspace
SELECT content FROM documents WHERE workspace = :workspace AND path = 'MEMORY.md'
