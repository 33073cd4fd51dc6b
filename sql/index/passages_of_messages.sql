-- The ids of some messages' passages. Parameters: :message_ids as a JSON list
SELECT id FROM passages WHERE message_id IN (SELECT value FROM json_each(:message_ids))
