-- The category and tier of some facts. Parameters: :ids as a JSON list
SELECT id, category, tier FROM facts WHERE id IN (SELECT value FROM json_each(:ids))
