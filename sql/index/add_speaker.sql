-- Notes one word of a speaker's name. Parameters: :scope_id :term :speaker
INSERT OR IGNORE INTO speakers (scope_id, term, speaker) VALUES (:scope_id, :term, :speaker)
