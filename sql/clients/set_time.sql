-- Parameters: :identity :at
UPDATE messages SET at = :at WHERE identity = :identity AND at <> :at
