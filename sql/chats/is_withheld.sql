-- A row if a message was withheld when it first arrived. Parameters: :identity
SELECT 1 FROM withheld_messages WHERE identity = :identity
