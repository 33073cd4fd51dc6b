-- A row if a chat is paused now, whatever the clock says. Parameters: :key
SELECT 1 FROM pauses WHERE session_key = :key AND until IS NULL
