-- Notes what a forget took from one message. Parameters: its columns
INSERT INTO tombstones (forget, identity, at, cut) VALUES (:forget, :identity, :at, :cut)
ON CONFLICT DO NOTHING
