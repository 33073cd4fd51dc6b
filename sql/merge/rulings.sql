-- Takes over the pairs of facts of which the owner said that both hold. No parameters.
INSERT INTO main.conflicts (earlier_id, later_id, reason, found_at, asked, both_hold)
SELECT earlier.ours, later.ours, reason, found_at, asked, both_hold
FROM theirs.conflicts c
JOIN theirs.ids earlier ON earlier.kind = 'facts' AND earlier.theirs = c.earlier_id
JOIN theirs.ids later ON later.kind = 'facts' AND later.theirs = c.later_id
WHERE both_hold AND earlier.ours <> later.ours
ON CONFLICT DO UPDATE SET both_hold = 1
