-- The part of a change that only the database holds, and a statement that it retired. Parameters: :audit_id
SELECT ruling,
       (SELECT text FROM retired_statements
        WHERE ruling ->> 0 = 'notes/set_retired' AND id = ruling ->> '$[1].ids[0]')
FROM audit WHERE id = :audit_id AND ruling IS NOT NULL
