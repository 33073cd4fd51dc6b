-- Adds a remark, unless its passage has gone or another process has read it meanwhile.
-- Parameters: the columns, and the passage's :digest
INSERT INTO plan_remarks (passage_id, start, length, key, at, box, signs, subject, setting)
SELECT id, :start, :length, :key, :at, :box, :signs, :subject, :setting
FROM plans_to_read
JOIN passages ON id = passage_id
WHERE passage_id = :passage_id AND digest = :digest
