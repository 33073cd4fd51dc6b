-- When the chat that was under way at some time began: the last reset, or 0. Parameters: :session_id :at
SELECT coalesce(max(at), 0) FROM resets WHERE session_id = :session_id AND at <= :at
