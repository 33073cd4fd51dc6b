-- The time of the latest message that reached the engine, whether or not it was kept. No parameters.
SELECT max((SELECT coalesce(max(last_at), 0) FROM sessions), (SELECT coalesce(max(at), 0) FROM withheld_messages))
