-- Indexes that let a page of the timeline or of the packets cost the same in a store of any size.

-- A turn is a message from a person.
CREATE INDEX turns_by_time ON messages (at, session_id)
    WHERE origin IN ('owner', 'person') AND NOT noise AND NOT forgotten;

CREATE INDEX packets_by_time ON packets (agent, at, length(CAST(text AS BLOB)));
CREATE INDEX packets_by_session ON packets (agent, session, at);
