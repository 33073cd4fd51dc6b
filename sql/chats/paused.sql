-- A row if one pause of a chat, or of one session in it, covers all of some time.
-- Parameters: :key :session_key :since :until
SELECT 1 FROM pauses
WHERE session_key IN (:key, :session_key) AND since <= :since AND (until IS NULL OR until > :until)
