-- The probes of one file of examples, if they were fitted for the model that made the stored vectors.
-- Parameters: :name, of their row in `state`
SELECT probes.value
FROM state probes CROSS JOIN state model
WHERE probes.name = :name AND model.name = 'embedding_model' AND probes.value -> 'model' = json(model.value)
