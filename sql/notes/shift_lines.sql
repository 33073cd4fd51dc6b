-- Renumber what stands below an edit that added or removed lines.
-- :document_id, :below (a line, from 1), :shift
UPDATE facts SET line = line + :shift WHERE document_id = :document_id AND line > :below;
UPDATE passages SET line = line + :shift WHERE document_id = :document_id AND line > :below
