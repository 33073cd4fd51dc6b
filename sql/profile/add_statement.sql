-- Adds a sentence to the profile, unless it has left its message since it was read.
-- Parameters: :message_id :subject :fingerprint :text
INSERT INTO profile_entries (message_id, subject, fingerprint, text)
SELECT id, :subject, :fingerprint, :text FROM messages WHERE id = :message_id AND instr(text, :text)
