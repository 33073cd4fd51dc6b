-- How full the window of each session was at its latest turn, most recent first.
-- Parameters: :agent :since (sessions quiet since before then are left out) :most
SELECT coalesce(s.key, w.session) AS session_key, w.used_tokens, w.budget_tokens, max(w.at) AS at
FROM windows w
LEFT JOIN sessions s ON s.agent = w.agent AND s.name = w.session
WHERE w.agent = :agent AND w.at >= :since AND w.budget_tokens > 0
GROUP BY w.agent, w.session
ORDER BY at DESC
LIMIT :most
