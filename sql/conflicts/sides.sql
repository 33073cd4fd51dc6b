-- The refs of a conflict's two sides. Parameters: :id
SELECT coalesce(said, 'f' || earlier_id || ' f' || later_id) FROM conflicts WHERE id = :id
