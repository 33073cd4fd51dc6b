-- Note how to reverse a change that only the database holds. Parameters: :audit_id :ruling
UPDATE audit SET ruling = :ruling WHERE id = :audit_id
