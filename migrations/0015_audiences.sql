-- Facts and folders for one project or for all of them, and undo for what only the database holds.

ALTER TABLE facts RENAME COLUMN scope TO former_scope;
ALTER TABLE facts ADD COLUMN scope TEXT CHECK (scope IN ('private', 'shared', 'everywhere'));
UPDATE facts SET scope = former_scope;
ALTER TABLE facts DROP COLUMN former_scope;

-- A project's facts have the audience of its chats, and belong to no one agent.
UPDATE scopes SET audience = 'project:' || substr(audience, length('guild:') + 1)
WHERE audience GLOB 'guild:?*-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]';
UPDATE facts SET agent = NULL
WHERE scope = 'shared' AND guild GLOB '?*-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]';

ALTER TABLE folders ADD COLUMN audience TEXT NOT NULL DEFAULT 'owner';  -- or everywhere, or project:<id>

-- JSON, for a change to rows and not to files: a query in sql/, and its parameters before and after.
ALTER TABLE audit ADD COLUMN ruling TEXT;
