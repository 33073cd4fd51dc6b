-- The agenda's items as one caller may see them, each with what became of it.
--
-- Parameters: :scopes as a JSON list; :passages, a JSON list of the only passages to look at, or NULL; :now
-- One row:    its source's ref, its words, when it was said, and the rest as JSON; in the order of their sources
WITH seen AS NOT MATERIALIZED (
    SELECT r.*, t.ref, t.at AS said_at, t.agent, t.audience, substr(t.text, r.start + 1, r.length) AS text
    FROM plan_remarks r
    CROSS JOIN passages p ON p.id = r.passage_id
    CROSS JOIN passage_texts t ON t.id = p.id
    WHERE p.scope_id IN (SELECT value FROM json_each(:scopes)) AND p.prior >= 0 AND coalesce(p.valid_until > :now, TRUE)
),
wanted AS (
    SELECT id FROM plan_remarks WHERE is_item AND :passages IS NULL
    UNION ALL
    -- Where a plan was only said again, the item is the first saying.
    SELECT DISTINCT iif(is_item, r.id, plan_id) FROM json_each(:passages) CROSS JOIN plan_remarks r ON passage_id = value
    WHERE is_item OR effect = 'repeated'
)
SELECT i.ref, i.text, i.said_at, json_object(
    'key', i.key, 'readers', json_array(i.agent, i.audience),
    'is_event', coalesce(origin.signs, i.signs) ->> 'event' > 0.5,
    'box', i.box, 'ruling', json_array(ruling.state, ruling.at),
    'days', json_array(coalesce(i.first_day, dated.first_day), coalesce(i.last_day, dated.last_day)),
    'sayings', json((
        SELECT json_group_array(json_array(passage_id, said_at)) FROM seen
        WHERE origin_id = i.origin_id AND (id = i.id OR (plan_id = i.id AND effect = 'repeated'))
    )),
    'ending', json(iif(ending.id, json_array(ending.ref, ending.text, ending.said_at, ending.effect), NULL)),
    'origin', json(iif(origin.id, json_array(origin.ref, origin.text, origin.said_at), NULL))
)
FROM wanted
CROSS JOIN seen i ON i.id = wanted.id
LEFT JOIN plan_rulings ruling ON ruling.key = i.key
LEFT JOIN seen ending ON ending.id = (SELECT min(id) FROM seen WHERE plan_id = i.id AND effect != 'repeated')
LEFT JOIN seen dated ON dated.id = (
    SELECT max(id) FROM seen WHERE plan_id = i.id AND effect = 'repeated' AND first_day IS NOT NULL
)
LEFT JOIN seen origin ON origin.id = i.origin_id AND origin.id != i.id
ORDER BY i.passage_id, i.start
