-- Records two statements as a conflict, unless they are one already. Parameters: :said :reason :now
INSERT INTO conflicts (said, reason, found_at)
SELECT :said, :reason, :now WHERE NOT EXISTS (SELECT 1 FROM conflicts WHERE said = :said)
