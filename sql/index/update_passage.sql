-- Brings up to date a passage whose words have not changed. Parameters: the columns set, and :id
UPDATE passages
SET origin = :origin, at = :at, about_from = :about_from, about_to = :about_to, valid_until = :valid_until,
    prior = :prior, part = :part, fact_id = :fact_id, line = :line
WHERE id = :id
