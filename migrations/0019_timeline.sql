-- The timeline shows all that a search can find: any message, any dated file, and summaries.

DROP INDEX turns_by_time;
CREATE INDEX messages_by_day ON messages (at, session_id) WHERE NOT noise AND NOT forgotten;
CREATE INDEX notes_by_day ON passages (scope_id, at) WHERE document_id IS NOT NULL;
CREATE INDEX summaries_by_day ON summaries (at);
