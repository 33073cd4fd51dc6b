-- The timeline shows all that a search can find: any message, and the passages of files and summaries.

DROP INDEX turns_by_time;
CREATE INDEX messages_by_day ON messages (at, session_id) WHERE NOT noise AND NOT forgotten;
CREATE INDEX writings_by_day ON passages (scope_id, at) WHERE message_id IS NULL;
