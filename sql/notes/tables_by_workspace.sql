-- The tables whose rows belong to a workspace. The index is left out: it follows the documents.
SELECT t.name
FROM pragma_table_list t, pragma_table_info(t.name) c
WHERE t.schema = 'main' AND t.type = 'table' AND c.name = 'workspace' AND t.name <> 'scopes'
