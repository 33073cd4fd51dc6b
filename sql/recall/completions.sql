-- The commonest terms in memory that begin with :start, among the first :most_read of each scope.
-- Parameters: :scopes as a JSON list, :start :most_read :limit
SELECT known.key
FROM json_each(:scopes) scope CROSS JOIN json_each((
    SELECT json_group_object(term, passages) FROM (
        SELECT term, passages FROM keyword_counts
        WHERE scope_id = scope.value AND term >= :start AND term < :start || char(0x10FFFF) AND passages > 0
        LIMIT :most_read
    )
)) known
GROUP BY known.key
ORDER BY known.key = :start DESC, sum(known.value) DESC, known.key
LIMIT :limit
