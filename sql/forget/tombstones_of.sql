-- The cuts that may be for a new message, in the order made, each with the time of its forget.
-- Parameters: the message's :identity and :at
SELECT t.cut, f.at
FROM tombstones t
JOIN forgets f ON f.name = t.forget
WHERE t.identity = :identity OR t.at = :at
ORDER BY t.forget
