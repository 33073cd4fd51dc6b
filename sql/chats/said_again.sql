-- A row if the owner typed a text, or a tool call gave it, in a later turn that still stands.
-- Parameters: :after (a message's id), :text
SELECT 1
FROM messages m
WHERE m.id > :after AND m.audience = (SELECT audience FROM messages WHERE id = :after) AND NOT m.noise
  AND (m.origin = 'owner' AND instr(m.text, :text)
       OR EXISTS (SELECT 1 FROM json_tree(m.blocks) WHERE trim(atom) = :text))
LIMIT 1
