-- Whether :workspace grew out of :other, though their files may differ by now: it has changed a file that
-- was byte for byte one of the other's, or has at some time held most of the other's facts.
-- :workspace, :other
SELECT EXISTS (
           SELECT 1
           FROM audit a, json_each(a.files) changed
           JOIN documents d ON d.workspace = :other AND d.path = changed.key AND d.digest = changed.value ->> 0
           WHERE a.workspace = :workspace
             AND EXISTS (SELECT 1 FROM facts WHERE document_id = d.id)
       )
    OR (
           SELECT coalesce(avg(EXISTS (
               SELECT 1 FROM facts WHERE workspace = :workspace AND fingerprint = theirs.fingerprint
           )), 0) >= 0.5
           FROM facts theirs
           WHERE theirs.workspace = :other AND theirs.document_id IS NOT NULL
       )
