-- What this database keeps out, as the ledger's entries: a row is an entry's kind, and then its fields.
SELECT 'Paused', session_key, since, until FROM pauses;
SELECT 'Withheld', identity, session_key, at, session, stored_as FROM withheld_messages;
SELECT 'Deleted', agent, name, at FROM deleted_sessions;
SELECT 'Rewound', m.identity, 0 FROM rewound_messages r JOIN messages m ON m.id = r.message_id
