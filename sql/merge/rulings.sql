-- Takes over the pairs of facts of which the owner said that both hold, the sentences that they corrected or
-- removed, and the plans that they settled. Of two words on one thing, the later stands. No parameters.
INSERT INTO main.plan_rulings (key, state, at)
SELECT key, state, at FROM theirs.plan_rulings WHERE true
ON CONFLICT DO UPDATE SET state = excluded.state, at = excluded.at
WHERE (excluded.at, coalesce(excluded.state, '')) > (at, coalesce(state, ''));

INSERT INTO main.conflicts (earlier_id, later_id, reason, found_at, asked, both_hold)
SELECT earlier.ours, later.ours, reason, found_at, asked, both_hold
FROM theirs.conflicts c
JOIN theirs.ids earlier ON earlier.kind = 'facts' AND earlier.theirs = c.earlier_id
JOIN theirs.ids later ON later.kind = 'facts' AND later.theirs = c.later_id
WHERE both_hold AND earlier.ours <> later.ours
ON CONFLICT DO UPDATE SET both_hold = 1;

INSERT INTO main.retired_statements (workspace, message_id, document_id, text, audience, fact_id, at, undone)
SELECT place.ours, m.id, d.id, r.text, r.audience, fact.ours, r.at, r.undone
FROM theirs.retired_statements r
JOIN theirs.ids place ON place.kind = 'workspaces' AND place.theirs = r.workspace
LEFT JOIN theirs.ids fact ON fact.kind = 'facts' AND fact.theirs = r.fact_id
LEFT JOIN main.messages m ON m.id = (SELECT ours FROM theirs.ids WHERE kind = 'messages' AND theirs = r.message_id)
LEFT JOIN main.documents d ON d.id = (SELECT ours FROM theirs.ids WHERE kind = 'documents' AND theirs = r.document_id)
WHERE (r.fact_id IS NULL OR fact.ours IS NOT NULL)
  AND (instr(m.text, r.text) OR instr(d.content, CAST(r.text AS BLOB)))  -- or it has been erased here
ON CONFLICT DO UPDATE SET fact_id = excluded.fact_id, at = excluded.at, undone = excluded.undone
WHERE (excluded.at, excluded.undone) > (at, undone)
