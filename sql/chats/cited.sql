-- The messages that a citation may mean: by a range of identities, or by number.
-- Parameters: :first and :last, or :id; the others are NULL
SELECT id, text, forgotten FROM messages WHERE identity BETWEEN :first AND :last
UNION ALL
SELECT id, text, forgotten FROM messages WHERE id = :id
