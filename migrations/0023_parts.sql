-- One vector blurs a passage that is about several things, so each of its parts has one too.
ALTER TABLE vectors ADD COLUMN parts BLOB;  -- int8, one after another; empty if it is all one; NULL until they are made
CREATE INDEX vectors_without_parts ON vectors (passage_id) WHERE parts IS NULL;

-- Two verdicts became one.
UPDATE packets SET candidates = replace(candidates, '"ANSWERED"', '"UNLIKELY"') WHERE instr(candidates, '"ANSWERED"');
