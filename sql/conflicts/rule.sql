-- Rules that both facts of a conflict hold, or takes that back. Parameters: :id :both_hold
UPDATE conflicts SET both_hold = :both_hold WHERE id = :id
