-- The JSON value of one state row. Every turn asks this, so it bypasses peewee. Parameters: :name
SELECT value FROM state WHERE name = :name
