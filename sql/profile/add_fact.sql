-- Notes a fact's subject and category, unless its words have changed since they were read.
-- Parameters: :fact_id :subject :category :fingerprint :text
INSERT OR REPLACE INTO profile_entries (fact_id, subject, fingerprint)
SELECT id, :subject, :fingerprint FROM facts WHERE id = :fact_id AND text = :text;
UPDATE facts SET category = :category WHERE id = :fact_id AND text = :text AND category <> :category
