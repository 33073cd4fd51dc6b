-- Keeps a packet with the reasons for it, unless a forget may have erased its words since they were read.
-- Parameters: the columns of `packets`; :forgets, from forgets.sql before the search
INSERT OR REPLACE INTO packets (ref, agent, audience, session, at, method, elapsed_ms, query, refs, text, candidates)
SELECT :ref, :agent, :audience, :session, :at, :method, :elapsed_ms, :query, :refs, :text, :candidates
WHERE (SELECT count(*) FROM forgets) = :forgets
