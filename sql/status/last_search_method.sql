-- How the latest packet that needed a search was ranked: 'hybrid' or 'keywords: <why>'. No parameters.
SELECT method FROM packets WHERE method NOT LIKE 'skipped%' ORDER BY id DESC LIMIT 1
