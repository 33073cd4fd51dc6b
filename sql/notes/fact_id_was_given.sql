-- A row if some fact has had this id, which is never used twice. Parameters: :id
SELECT 1 FROM sqlite_sequence WHERE name = 'facts' AND :id BETWEEN 1 AND seq
