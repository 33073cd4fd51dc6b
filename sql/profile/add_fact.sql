-- Notes a fact's subject, unless its words have changed since they were read.
-- Parameters: :fact_id :subject :fingerprint :text
INSERT OR REPLACE INTO profile_entries (fact_id, subject, fingerprint)
SELECT id, :subject, :fingerprint FROM facts WHERE id = :fact_id AND text = :text
