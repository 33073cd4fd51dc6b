-- Projects that stay one through a move or a new origin, and what is known of each coding session.

CREATE TABLE checkouts (
    -- A folder that a project was worked on in. An older project gets its first when it is next used.
    folder  TEXT NOT NULL,
    stamp   TEXT NOT NULL,  -- the inode and time of its repository, or '' if it has none
    origin  TEXT NOT NULL,  -- as last seen, or ''
    project TEXT NOT NULL,  -- <name>-<6 hex digits>, as in the audience project:<id>
    is_root INTEGER NOT NULL,  -- 0 for a further work tree or a submodule
    PRIMARY KEY (folder, stamp)
) STRICT, WITHOUT ROWID;

CREATE TABLE project_links (
    -- Two ids of one project. Whoever works under either sees the memory of both.
    project   TEXT NOT NULL,
    joined_to TEXT NOT NULL,
    PRIMARY KEY (project, joined_to)
) STRICT, WITHOUT ROWID;

CREATE TABLE client_sessions (
    -- A coding client's session on this machine, as its hooks have reported it.
    name        TEXT PRIMARY KEY,  -- the client's id of it
    client      TEXT NOT NULL,
    folder      TEXT NOT NULL,  -- where it began, which decides its project for good
    turns_read  INTEGER NOT NULL,  -- the turns of its transcript that need not be offered again
    served_from INTEGER NOT NULL,  -- the client may no longer have the packets from before this time
    event       TEXT NOT NULL,  -- the latest
    at          INTEGER NOT NULL,
    problem     TEXT NOT NULL  -- why its transcript could not be read at the end of the last turn, or ''
) STRICT, WITHOUT ROWID;

CREATE INDEX failed_commands ON messages (audience, at) WHERE role = 'work' AND speaker = 'error';

-- Sessions in which OpenClaw ran the client were stored as the owner's, whoever spoke. The plugin has its
-- own record of them, with the right audience, so these are withdrawn. OpenClaw's openings give them away.
CREATE TEMP TABLE misfiled AS
WITH relayed AS (
    SELECT s.id
    FROM sessions s JOIN messages m ON m.session_id = s.id AND m.role = 'user' AND NOT m.forgotten
    WHERE s.key GLOB 'agent:*:client:claude-code:*' OR s.key GLOB 'agent:*:client:codex:*'
    GROUP BY s.id
    HAVING avg(instr(m.text, ': ⟦openclaw:ctx⟧') OR m.text GLOB 'Conversation info (untrusted*'
               OR m.text GLOB '[[][A-Z][a-z][a-z] 2[0-9][0-9][0-9]-[01][0-9]-[0-3][0-9] [0-2][0-9]:*') >= 0.5
)
SELECT m.id AS message_id, p.id AS passage_id, p.scope_id
FROM messages m LEFT JOIN passages p ON p.message_id = m.id
WHERE m.session_id IN relayed;

UPDATE messages SET noise = 1 WHERE id IN (SELECT message_id FROM misfiled);
UPDATE scopes SET passages = passages - (SELECT count(*) FROM misfiled WHERE scope_id = scopes.id)
WHERE id IN (SELECT scope_id FROM misfiled);
DELETE FROM keyword_counts WHERE scope_id IN (SELECT id FROM scopes WHERE passages = 0);
DELETE FROM codes WHERE passage_id IN (SELECT passage_id FROM misfiled);
DELETE FROM vectors WHERE passage_id IN (SELECT passage_id FROM misfiled);
DELETE FROM keywords WHERE rowid IN (SELECT passage_id FROM misfiled);
DELETE FROM passages WHERE id IN (SELECT passage_id FROM misfiled);
DROP TABLE misfiled;

-- A plan that Claude Code handed back as a prompt is the assistant's writing.
UPDATE messages SET origin = 'assistant'
WHERE audience GLOB 'project:*' AND origin = 'owner' AND text GLOB 'Implement the following plan:' || char(10) || '*';
UPDATE passages SET origin = 'assistant', speaker = NULL
WHERE origin IN ('owner', 'person')
  AND message_id IN (SELECT id FROM messages WHERE audience GLOB 'project:*' AND role = 'user' AND origin = 'assistant');
