-- Parameters: :id :digest, of a passage
DELETE FROM plans_to_read WHERE passage_id = (SELECT id FROM passages WHERE id = :id AND digest = :digest)
