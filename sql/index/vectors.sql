-- Some passages' vectors. Parameters: :ids as a JSON list
SELECT v.passage_id, v.vector FROM json_each(:ids) wanted CROSS JOIN vectors v ON v.passage_id = wanted.value
