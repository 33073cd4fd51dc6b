-- Scores passages as the later word on the subject of a packet's best lines, the anchors.
--
-- Parameters
--   :anchors                 their ids, best first, as a JSON list
--   :nearest :ranked         the ids to score: from by_vector.sql and from rank.sql
--   :scopes :hidden_from :hidden_to :now   what the caller may see, ids to leave out, and what has expired
--   :topic_… :change_…       two probes: for being near the prompt and on its subject, and for reporting a change
--   :w_change :sure_change   the weight of the latter, and a cap so that it cannot outweigh the subject
--   :w_after_best            the weight of following the best anchor, and not only another
--   :note_penalty            a note mostly names its subject outright, so that ranking finds it anyway
--   :length_penalty :plain_chars   for each character past so many: a long passage's vector mixes its subjects
--   :least :most             the lowest score, and how many rows
-- One row: a passage's id, best first
WITH
anchor AS MATERIALIZED (
    SELECT a.key AS place, p.id, p.origin, p.speaker, coalesce(p.at, 0) AS at
    FROM json_each(:anchors) a CROSS JOIN passages p ON p.id = a.value
),
by_meaning AS (
    SELECT passage_id AS id,
        :topic_bias + :topic_scale * (1 - vec_distance_cosine(vec_int8(:topic_direction), vec_int8(vector)))
        + :w_change * min(:sure_change, coalesce(
            change_odds,
            :change_bias + :change_scale * (1 - vec_distance_cosine(vec_int8(:change_direction), vec_int8(vector)))
        )) AS score
    FROM vectors
    WHERE passage_id IN (SELECT value FROM json_each(:nearest) UNION ALL SELECT value FROM json_each(:ranked))
    ORDER BY score DESC, id DESC LIMIT -1
),
-- Dates and speakers are looked up best first, and only until there are enough.
later AS (
    SELECT p.id, found.score + :w_after_best * (p.at > (SELECT at FROM anchor WHERE place = 0))
                 - :note_penalty * (p.origin = 'file')
                 - :length_penalty * max(coalesce(p.length, length(p.text)) - :plain_chars, 0) AS score
    FROM by_meaning found CROSS JOIN passages p ON p.id = found.id
    WHERE found.score + :w_after_best >= :least
      AND p.scope_id IN (SELECT value FROM json_each(:scopes))
      AND p.id NOT BETWEEN :hidden_from AND :hidden_to
      AND coalesce(p.valid_until > :now, TRUE) AND p.prior >= 0
      -- Only the same person can update a statement. The owner and the owner's notes count as one.
      AND EXISTS (
          SELECT 1 FROM anchor a
          WHERE (p.at > a.at OR (p.at = a.at AND p.id > a.id))
            AND iif(a.origin = 'person', p.origin = 'person' AND p.speaker IS a.speaker, p.origin IN ('owner', 'file'))
      )
    LIMIT 3 * :most
)
SELECT id FROM later WHERE score >= :least ORDER BY score DESC, id DESC LIMIT :most
