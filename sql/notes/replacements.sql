-- What the owner has replaced or removed: superseded facts, and statements in chats and notes.
-- Parameters: :workspace
-- One row:    the old words; the audience that they had, if they are no fact; until when they held; the message
--             that has them; and the current fact's id, text, agent, circle and scope, if there is one
SELECT old.text, NULL, old.superseded_at + 999,  -- the archive keeps only the second
       NULL, new.id, new.text, new.agent, new.guild, new.scope
FROM facts old INDEXED BY facts_by_current CROSS JOIN facts new ON new.id = old.current_id
WHERE old.current_id IS NOT NULL AND old.superseded_at IS NOT NULL AND old.workspace = :workspace
UNION ALL
SELECT r.text, r.audience, r.at, r.message_id, new.id, new.text, new.agent, new.guild, new.scope
FROM retired_now r LEFT JOIN facts new ON new.id = r.current_id
WHERE r.workspace = :workspace
