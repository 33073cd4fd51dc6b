-- Makes one passage searchable. Parameters: :id :tokens
INSERT INTO keywords (rowid, tokens) VALUES (:id, :tokens)
