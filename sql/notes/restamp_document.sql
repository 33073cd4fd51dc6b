-- Note that a file was touched but not changed, unless another import has replaced it meanwhile.
-- :workspace, :path, :digest, :stamp
UPDATE documents SET stamp = :stamp WHERE workspace = :workspace AND path = :path AND digest = :digest
