-- Has the files that name a session read again, since the host's snapshots are among them. Parameters: :id
UPDATE documents SET stamp = '', digest = ''
WHERE instr(substr(content, 1, 1000), (SELECT CAST(name AS BLOB) FROM sessions WHERE id = :id))
