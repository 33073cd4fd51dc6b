-- The pauses of one chat, or of all. Parameters: :key, or NULL
SELECT session_key, since, until FROM pauses WHERE :key IS NULL OR session_key = :key
