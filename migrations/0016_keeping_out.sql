-- What is kept out is now listed in the home's tombstones/kept-out.jsonl, which a restore does not replace.
-- pauses, withheld_messages, deleted_sessions and rewound_messages follow it.

CREATE TABLE deleted_sessions (
    -- A session that was deleted on the host. What it held by then is neither served nor recorded again.
    agent TEXT NOT NULL,
    name  TEXT NOT NULL,  -- the host's session id
    at    INTEGER NOT NULL,
    PRIMARY KEY (agent, name)
) STRICT, WITHOUT ROWID;

-- Until now, a deleted session was known only by this: the owner spoke in it, and all of it is noise.
INSERT INTO deleted_sessions (agent, name, at)
SELECT s.agent, s.name, s.last_at
FROM sessions s
WHERE s.key NOT GLOB 'agent:*:main'
  AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND NOT noise)
  AND EXISTS (
      SELECT 1 FROM messages
      WHERE session_id = s.id AND origin = 'owner' AND text NOT LIKE '%heartbeat%'
        AND id NOT IN (SELECT message_id FROM rewound_messages)
  );

-- session: the host's id of it, since sessions of one coding project share a key.
-- stored_as: the identity that the message would have in `messages`. Both are NULL in older rows.
ALTER TABLE withheld_messages ADD COLUMN session TEXT;
ALTER TABLE withheld_messages ADD COLUMN stored_as BLOB;
CREATE INDEX withheld_by_session ON withheld_messages (session, at);
CREATE INDEX withheld_as_stored ON withheld_messages (stored_as);

DELETE FROM pauses WHERE id NOT IN (SELECT max(id) FROM pauses GROUP BY session_key, since);
DROP INDEX pauses_by_chat;
CREATE UNIQUE INDEX pauses_by_chat ON pauses (session_key, since);

-- This matches no ledger, so the first opening writes one.
INSERT INTO state (name, value)
SELECT 'kept_out', '[]'
WHERE EXISTS (
    SELECT 1 FROM pauses UNION ALL SELECT 1 FROM withheld_messages
    UNION ALL SELECT 1 FROM rewound_messages UNION ALL SELECT 1 FROM deleted_sessions
);

-- The host's snapshots of sessions are read again, without what was kept out.
UPDATE documents SET stamp = '', digest = '' WHERE instr(lower(CAST(substr(content, 1, 40) AS TEXT)), '# session:');

-- erased_chars: how long the text was, once a forget has taken it. NULL until then.
ALTER TABLE packets ADD COLUMN erased_chars INTEGER;
