-- How many facts have expired: the one way in which the profile changes with no write. Parameters: :now
SELECT count(*) FROM facts WHERE expires_at <= :now
