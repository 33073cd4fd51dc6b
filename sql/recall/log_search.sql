-- Notes that a search handed out some memories. Parameters: :at, :scores as {ref: score}
INSERT INTO access_log (at, ref, route, score) SELECT :at, key, 'search', value FROM json_each(:scores)
