-- Parameters: :ids, a JSON list of messages
UPDATE messages SET noise = 1 WHERE id IN (SELECT value FROM json_each(:ids))
