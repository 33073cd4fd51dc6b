-- What became of a message that has arrived before. Parameters: :identity (by its chat's key), :stored_as
-- One row: whether it was withheld, and whether it is stored
SELECT EXISTS (SELECT 1 FROM withheld_messages WHERE identity = :identity OR stored_as = :stored_as),
       EXISTS (SELECT 1 FROM messages WHERE identity = :stored_as)
