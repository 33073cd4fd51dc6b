-- Notes a message that was not stored. Parameters: :identity :key :at :session :stored_as
INSERT INTO withheld_messages (identity, session_key, at, session, stored_as)
VALUES (:identity, :key, :at, :session, :stored_as)
ON CONFLICT DO NOTHING
