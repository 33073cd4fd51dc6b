-- A remark that arrives late may be what later ones speak of, so they are linked again.
-- Parameters: :horizon, how far back an undated note's plan reaches
UPDATE plan_remarks SET is_linked = 0
WHERE is_linked AND at > (SELECT min(iif(at = 0, :horizon, at)) FROM plan_remarks WHERE NOT is_linked)
