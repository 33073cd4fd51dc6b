-- A row if one pause of a chat covers all of some time. Parameters: :key :since :until
SELECT 1 FROM pauses
WHERE session_key = :key AND since <= :since AND (until IS NULL OR until > :until)
