-- When the host deleted a session, or -1. Parameters: :agent :name
SELECT coalesce(max(at), -1) FROM deleted_sessions WHERE agent = :agent AND name = :name
