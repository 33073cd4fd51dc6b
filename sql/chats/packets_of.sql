-- The packets that quoted one of some messages, or answered one. Parameters: :ids as a JSON list
SELECT p.ref
FROM packets p, json_each(p.refs) line
WHERE line.value GLOB 'm*' AND CAST(substr(line.value, 2) AS INTEGER) IN (SELECT value FROM json_each(:ids))
UNION
SELECT p.ref
FROM json_each(:ids) sought
JOIN messages m ON m.id = sought.value AND m.role = 'user'
JOIN sessions s ON s.id = m.session_id
JOIN packets p ON p.agent = s.agent AND p.session = s.name AND p.query <> '' AND instr(m.text, p.query)
