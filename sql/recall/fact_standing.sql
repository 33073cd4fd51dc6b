-- What Mars says of some facts. Parameters: :ids as a JSON list
SELECT id, category, topic, tier FROM facts WHERE id IN (SELECT value FROM json_each(:ids))
