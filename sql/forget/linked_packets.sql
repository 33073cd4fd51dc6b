-- The packets that carried one of some refs, or that answered one of some messages.
-- Parameters: :refs (such as m12 and d5) and :messages (ids), as JSON lists
SELECT p.ref
FROM packets p
WHERE EXISTS (
        SELECT 1 FROM json_each(p.refs) held JOIN json_each(:refs) sought
        ON held.value || '#' GLOB sought.value || '[#:]*')
   OR p.query <> '' AND EXISTS (
        SELECT 1 FROM json_each(:messages) sought JOIN messages m ON m.id = sought.value
        WHERE m.role = 'user' AND instr(m.text, p.query))
