-- Does nothing if the passage went, or is another, since its parts were read. Parameters: :id :vector :parts
UPDATE vectors SET parts = :parts WHERE passage_id = :id AND vector = :vector
