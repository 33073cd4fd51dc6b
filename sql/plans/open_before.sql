-- The plans that one remark may speak of: those of its audience that were open when it was made.
-- A plan is as like the remark as anything that has been said of it, but for moves: all vague news is alike.
--
-- Parameters: :id, the remark; :most, how many of the latest plans to compare; :limit
-- One row:    see OpenPlan in engine/learn/plans/linking.py; the most alike first
WITH remark AS MATERIALIZED (
    SELECT r.*, s.agent, s.audience, s.workspace, p.document_id
    FROM plan_remarks r
    CROSS JOIN passages p ON p.id = r.passage_id
    CROSS JOIN scopes s ON s.id = p.scope_id
    WHERE r.id = :id
),
open AS MATERIALIZED (
    SELECT i.id, i.origin_id, i.first_day, i.last_day, i.box NOTNULL AS is_box
    FROM remark
    CROSS JOIN plan_remarks i INDEXED BY plan_items ON i.is_item AND i.at <= remark.at AND i.is_linked
    CROSS JOIN passages p ON p.id = i.passage_id
    CROSS JOIN scopes s ON s.id = p.scope_id
    WHERE s.audience = remark.audience AND (s.agent = remark.agent OR '*' IN (s.agent, remark.agent))
      AND (s.workspace = remark.workspace OR '' IN (s.workspace, remark.workspace))
      AND coalesce(i.box, 'open') = 'open' AND p.prior >= 0
      AND NOT EXISTS (SELECT 1 FROM plan_remarks WHERE plan_id = i.id AND is_linked AND effect != 'repeated')
      AND NOT EXISTS (SELECT 1 FROM plan_rulings WHERE key = i.key AND state != 'open' AND at < remark.at)
    ORDER BY i.at DESC
    LIMIT :most
),
compared AS MATERIALIZED (
    SELECT open.*, json_group_array(said.id) AS said,
           max(iif(said.id = open.origin_id, said.signs ->> 'event', 0)) AS event,
           max(said.passage_id = remark.passage_id) AS in_same_passage,
           max(remark.passage_id - said.passage_id BETWEEN 1 AND 2 AND remark.document_id IS NULL
               AND remark.at - said.at < 3600000) AS was_just_said,
           max(CASE WHEN said.subject NOTNULL AND remark.subject NOTNULL AND said.effect IS NOT 'moved'
               THEN 1 - vec_distance_cosine(vec_int8(said.subject), vec_int8(remark.subject)) ELSE 0 END) AS cosine,
           max(CASE WHEN said.subject NOTNULL AND remark.subject NOTNULL AND said.effect IS NOT 'moved' THEN 1 - min(
               vec_distance_cosine(vec_int8(said.subject), vec_int8(coalesce(remark.setting, remark.subject))),
               vec_distance_cosine(vec_int8(coalesce(said.setting, said.subject)), vec_int8(remark.subject))
           ) ELSE 0 END) AS cosine_around,
           max(said.at) AS last_said
    FROM remark
    CROSS JOIN open
    CROSS JOIN plan_remarks said ON said.origin_id = open.origin_id AND said.is_linked
    GROUP BY open.id
    ORDER BY was_just_said DESC, cosine + cosine_around DESC, last_said DESC
    LIMIT :limit
)
SELECT id, origin_id, event, first_day, last_day, is_box, in_same_passage, was_just_said,
       cosine, cosine_around,
       (SELECT group_concat(substr(t.text, r.start + 1, r.length), char(10))
        FROM json_each(said) each
        CROSS JOIN plan_remarks r ON r.id = each.value
        CROSS JOIN passage_texts t ON t.id = r.passage_id)
FROM compared
