-- Takes the words out of logged packets. Parameters: :refs as a JSON list; :before, for all that are older
-- A packet keeps its refs, without their checksums: a later forget needs to know what else it carried.
UPDATE packets
SET text = '', query = '', candidates = '[]', method = 'skipped: forgotten',
    erased_chars = coalesce(erased_chars, length(text)),
    refs = (SELECT json_group_array(substr(value, 1, instr(value || '#', '#') - 1)) FROM json_each(refs))
WHERE ref IN (SELECT value FROM json_each(:refs)) OR at < :before
