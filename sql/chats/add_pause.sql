-- Notes a pause, or its end. Of two ends, the later holds. Parameters: :key :since :until
INSERT INTO pauses (session_key, since, until) VALUES (:key, :since, :until)
ON CONFLICT (session_key, since) DO UPDATE SET until = coalesce(max(until, :until), until, :until)
