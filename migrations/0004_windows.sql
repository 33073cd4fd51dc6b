CREATE TABLE windows (
    -- What the engine has put into one audience's view of a live chat. It holds no text, so
    -- erasing a packet or a message is enough to take it out of the window too.
    agent         TEXT NOT NULL,
    session       TEXT NOT NULL,  -- the host's session id
    audience      TEXT NOT NULL,
    basis         TEXT NOT NULL,  -- digest of the reset, summary and erasures that the packets rest on
    anchors       TEXT NOT NULL,  -- JSON: [packet ref, the message it follows as role@timestamp, or null]
    thinking_stripped_through TEXT,  -- role@timestamp
    used_tokens   INTEGER NOT NULL,  -- at the latest turn
    budget_tokens INTEGER NOT NULL,
    at            INTEGER NOT NULL,
    PRIMARY KEY (agent, session, audience)
) STRICT, WITHOUT ROWID;

CREATE INDEX forgotten_messages ON messages (session_id, at) WHERE forgotten = 1;
