CREATE TABLE imports (
    -- One `engine import` that brought new messages. Its ref is 'i' || id.
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    agent    TEXT NOT NULL,
    source   TEXT NOT NULL,  -- the path that was read
    at       INTEGER NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0  -- until then, importing that path again goes on with this one
) STRICT;

CREATE TABLE imported_runs (
    -- Consecutive messages that an import brought, all of one conversation.
    first_id  INTEGER PRIMARY KEY REFERENCES messages,
    last_id   INTEGER NOT NULL REFERENCES messages,
    import_id INTEGER NOT NULL REFERENCES imports,
    digest    TEXT  -- of the conversation, on its last run: met again unchanged, it is passed over
) STRICT;
CREATE INDEX imported_runs_by_digest ON imported_runs (digest);

CREATE VIEW import_list AS
    SELECT 'i' || i.id AS ref, i.agent, datetime(i.at / 1000, 'unixepoch') AS at, i.source,
           (SELECT sum(last_id - first_id + 1) FROM imported_runs WHERE import_id = i.id) AS messages
    FROM imports i;
