-- The ref of a session's packet that was built nearest to some time. Parameters: :agent :session :at :within
SELECT ref FROM packets INDEXED BY packets_by_session
WHERE agent = :agent AND session = :session AND at BETWEEN :at - :within AND :at + :within
ORDER BY abs(at - :at)
LIMIT 1
