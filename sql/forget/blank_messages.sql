-- Takes the words out of messages, and leaves what identifies them. Parameters: :ids as a JSON list
UPDATE messages SET text = '', blocks = NULL, speaker = NULL, forgotten = 1
WHERE id IN (SELECT value FROM json_each(:ids))
