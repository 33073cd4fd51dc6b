-- The key of every chat that has been met, whether or not it was recorded.
SELECT key FROM sessions UNION SELECT session_key FROM withheld_messages
