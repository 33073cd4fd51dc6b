-- Stores the owner's word on a plan. Parameters: :key, :state (NULL for none), :at
INSERT OR REPLACE INTO plan_rulings (key, state, at) VALUES (:key, :state, :at)
