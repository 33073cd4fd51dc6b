-- Keeps a packet with the reasons for it. Parameters: the columns of `packets`
INSERT OR REPLACE INTO packets (ref, agent, audience, session, at, method, elapsed_ms, query, refs, text, candidates)
VALUES (:ref, :agent, :audience, :session, :at, :method, :elapsed_ms, :query, :refs, :text, :candidates)
