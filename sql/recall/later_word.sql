-- Scores passages as the later word on the subject of a packet's best lines, the anchors.
--
-- Parameters
--   :anchors                 their ids, best first, as a JSON list
--   :nearest :ranked         the ids to score: from by_vector.sql (bounded by :seeds and :probes) and rank.sql
--   :best_terms              the best anchor's keywords, as {term: its hash, in hex}; the rare ones find more
--   :scopes :hidden_from :hidden_to :now   what the caller may see, ids to leave out, and what has expired
--   :vector :subject :change the prompt's vector, and two probes, each [direction in hex, scale, bias]
--   :w_similarity            the weight of the cosine to the prompt
--   :w_subject               of the log-odds of being on the subject
--   :w_change :sure_change   of the log-odds of reporting a change, capped so that they cannot outweigh the subject
--   :w_rare_term             of each of two rare words of the best anchor, such as the old value
--   :w_after_best            of following the best anchor, and not only another
--   :least :most             the lowest score, and how many rows
-- One row: a passage's id and its score, best first
WITH
anchor AS MATERIALIZED (
    SELECT a.key AS place, p.id, p.origin, p.speaker, coalesce(p.at, 0) AS at
    FROM json_each(:anchors) a CROSS JOIN passages p ON p.id = a.value
),
rare_term AS MATERIALIZED (
    SELECT '"' || s.id || ':' || c.term || '"' AS token, unhex(t.value) AS hash, s.id AS scope_id
    FROM json_each(:scopes) scope CROSS JOIN scopes s ON s.id = scope.value CROSS JOIN json_each(:best_terms) t
    CROSS JOIN keyword_counts c ON c.scope_id = s.id AND c.term = t.key
    WHERE c.passages <= min(4 + s.passages / 500, 20)
),
offered (id) AS MATERIALIZED (
    SELECT value FROM json_each(:nearest)
    UNION SELECT value FROM json_each(:ranked)
    UNION SELECT k.rowid FROM rare_term CROSS JOIN keywords k WHERE keywords MATCH token
),
probe AS MATERIALIZED (
    SELECT unhex(:subject ->> 0) AS subject, :subject ->> 1 AS subject_scale, :subject ->> 2 AS subject_bias,
           unhex(:change ->> 0) AS change, :change ->> 1 AS change_scale, :change ->> 2 AS change_bias
),
scored AS MATERIALIZED (
    SELECT p.id,
        :w_similarity * (1 - vec_distance_cosine(vec_int8(:vector), vec_int8(v.vector)))
        + :w_subject * (subject_bias + subject_scale * (1 - vec_distance_cosine(vec_int8(subject), vec_int8(v.vector))))
        + :w_change * min(:sure_change,
            change_bias + change_scale * (1 - vec_distance_cosine(vec_int8(change), vec_int8(v.vector))))
        + :w_rare_term * (SELECT min(count(*), 2) FROM rare_term WHERE scope_id = p.scope_id AND instr(p.marks, hash))
        + :w_after_best * (p.at > (SELECT at FROM anchor WHERE place = 0)) AS score
    FROM probe CROSS JOIN offered CROSS JOIN passages p ON p.id = offered.id
    CROSS JOIN vectors v ON v.passage_id = p.id
    WHERE p.scope_id IN (SELECT value FROM json_each(:scopes))
      AND p.id NOT BETWEEN :hidden_from AND :hidden_to
      AND coalesce(p.valid_until > :now, TRUE) AND p.prior >= 0
      -- Only the same person can update a statement. The owner and the owner's notes count as one.
      AND EXISTS (
          SELECT 1 FROM anchor a
          WHERE (p.at > a.at OR (p.at = a.at AND p.id > a.id))
            AND iif(a.origin = 'person', p.origin = 'person' AND p.speaker IS a.speaker, p.origin IN ('owner', 'file'))
      )
)
SELECT id, score FROM scored WHERE score >= :least ORDER BY score DESC, id DESC LIMIT :most
