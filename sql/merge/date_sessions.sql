-- Gives each session the time and the audience of its latest turn in either home. No parameters.
UPDATE main.sessions SET last_at = t.last_at, audience = t.audience
FROM theirs.sessions t
JOIN theirs.ids ON kind = 'sessions' AND ids.theirs = t.id
WHERE main.sessions.id = ids.ours AND t.last_at > main.sessions.last_at
