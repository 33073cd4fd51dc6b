-- Has every passage read again, as when the classifier or the model has changed. Rulings stay.
DELETE FROM plan_remarks;
INSERT OR IGNORE INTO plans_to_read (passage_id, at) SELECT id, at FROM passages WHERE origin IN ('owner', 'file')
