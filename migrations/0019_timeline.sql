-- The timeline shows all that a search can find: any message, any dated file, and summaries.

DROP INDEX turns_by_time;
CREATE INDEX messages_by_day ON messages (at, session_id) WHERE NOT noise AND NOT forgotten;
CREATE INDEX notes_by_day ON passages (scope_id, at) WHERE document_id IS NOT NULL;
CREATE INDEX summaries_by_day ON summaries (at);

-- A packet that a forget has erased still counts in its day's cost.
DROP INDEX packets_by_time;
CREATE INDEX packets_by_time ON packets (agent, at, coalesce(erased_chars, length(CAST(text AS BLOB))));
