-- `packets.candidates` now has [probability in thousandths, grounds] for each line of the packet, in its order,
-- and then [ref, verdict, probability, grounds, the passage's digest] for the likeliest of those left out.
-- An older packet has no probabilities. Its lines are read from its text, and it keeps its other verdicts.
UPDATE packets SET candidates = (
    SELECT json_group_array(json_array(ref, verdict, NULL, 0, digest))
    FROM (
        SELECT value ->> 1 AS ref,
            CASE value ->> 2
                WHEN 'no candidate bears enough on the prompt' THEN 'NOTHING_NEEDED'
                WHEN 'expired, or corrected since' THEN 'OUTDATED'
                WHEN 'the model can already see it' THEN 'SEEN'
                WHEN 'only a question' THEN 'QUESTION'
                WHEN 'says nothing' THEN 'EMPTY'
                WHEN 'repeats a better line' THEN 'REPEAT'
                WHEN 'a better part of its message is in' THEN 'REPEAT'
                WHEN 'no room' THEN 'NO_ROOM'
                WHEN 'left out by the curator' THEN 'CURATED'
                ELSE 'UNLIKELY'
            END AS verdict,
            (SELECT digest FROM passages WHERE passages.id = value ->> 0) AS digest
        FROM json_each(packets.candidates) WHERE value ->> 2 NOT LIKE 'kept%' LIMIT 8
    )
);

-- A packet's own row says what it served.
DELETE FROM access_log WHERE route = 'packet';
