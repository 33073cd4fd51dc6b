-- How many of the owner's messages after :after, and how many facts, the profile has yet to read.
SELECT (SELECT count(*) FROM messages NOT INDEXED
        WHERE id > :after AND origin = 'owner' AND (audience = 'owner' OR audience GLOB 'project:*')
          AND NOT noise AND NOT forgotten)
     + (SELECT count(*) FROM facts f
        WHERE document_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM profile_entries WHERE fact_id = f.id))
