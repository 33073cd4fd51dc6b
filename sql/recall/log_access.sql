-- Notes that some memories were handed out. Parameters: :at :route, :scores as {ref: score}
INSERT INTO access_log (at, ref, route, score) SELECT :at, key, :route, value FROM json_each(:scores)
