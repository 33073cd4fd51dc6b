-- The messages that are served here, though the other home has blanked or withdrawn them. A rewind is left to the
-- ledger, which knows whether the chat has gone back since. No parameters.
SELECT ours.id, t.forgotten
FROM theirs.messages t
JOIN main.messages ours USING (identity)
WHERE t.forgotten > ours.forgotten OR (t.noise > ours.noise AND t.id NOT IN theirs.rewound_messages)
