-- How to reverse a change, if only the database holds it. Parameters: :audit_id
SELECT ruling FROM audit WHERE id = :audit_id AND ruling IS NOT NULL
