-- Scores the passages that the by_….sql searches found, and their neighbours.
--
-- Parameters
--   :found                            what those searches returned, as a JSON list of their lists
--   :scopes                           what the caller may see
--   :idfs :query_idf :speakers        from idf.sql and speakers.sql
--   :vector :unrelated                the query's embedding (or NULL), and the model's cosine for unrelated texts
--   :periods :asks_when :asks_about_assistant :wants_advice   what the query asks for
--   :taste_… :empty_…                 two probes (engine/index/probes.py); a direction is NULL without a model
--   :now :as_of :include_history      which facts count as current
--   :since :until                     the time to keep to, or NULL
--   :hidden_from :hidden_to           a range of passage ids to leave out
--   :top_hits :limit                  how many of the best matches lift their neighbours; how many rows
--   :w_… and the other names          `Weights` and `Constants` in engine/recall/weights.py
--
-- One row is a candidate, best first. Its score is the sum of the columns from `keyword` to `standing`.
-- `coverage` and `similarity` do not depend on the other candidates, so they tell whether any is relevant,
-- given how many passages in its scope might have matched by chance.
WITH
period AS MATERIALIZED (
    SELECT value ->> 0 AS since, value ->> 1 AS until FROM json_each(:periods)
),
term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 2 AS idf, value ->> 3 AS idf_in_chat FROM json_each(:idfs)
),
-- A passage is measured in full, by whichever search it was found and whatever that search could afford.
-- `similarity` is NULL if either the query or the passage has no vector.
measured AS NOT MATERIALIZED (
    SELECT p.id,
        (SELECT total(iif(p.origin = 'file', idf, idf_in_chat)) FROM term WHERE instr(p.marks, hash)) AS idf,
        (
            SELECT (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector)) - :unrelated) / (1 - :unrelated)
            FROM vectors WHERE passage_id = p.id AND :vector IS NOT NULL
        ) AS similarity,
        coalesce(p.speaker IN (SELECT value FROM json_each(:speakers)), 0)
            + EXISTS (SELECT 1 FROM period WHERE p.at >= since AND p.at < until) AS pointed_at
    FROM passages p
),
seed AS MATERIALIZED (
    SELECT * FROM measured
    WHERE id IN (SELECT one.value FROM json_each(:found) search CROSS JOIN json_each(search.value) one)
),
-- Fusion by score: each measure as a share of the best one. Unlike ranks, that keeps how far ahead the best is.
best AS MATERIALIZED (
    SELECT max(max(idf), 1) * 1.0 AS idf, max(coalesce(max(similarity), 0), :least_best_similarity) AS similarity
    FROM seed
),
-- A match is the mean of the keyword share and of the upper half of the similarity share.
top_hit AS MATERIALIZED (
    SELECT top.*, p.asks, p.fact_id, p.message_id IS NOT NULL OR p.speaker IS NOT NULL AS is_dialogue
    FROM (
        SELECT seed.id, seed.idf, seed.similarity,
               (seed.idf / best.idf + max(0, 2 * coalesce(seed.similarity, 0) / best.similarity - 1)) / 2 AS match
        FROM seed, best ORDER BY match * (1 + pointed_at) DESC, seed.id LIMIT :top_hits
    ) top CROSS JOIN passages p ON p.id = top.id
),
thread AS MATERIALIZED (
    SELECT id >> :place_bits AS id, max(match) AS match FROM top_hit GROUP BY 1
),
-- What is said around a match is often about the same thing, and most of all the reply to a question.
step (distance, share) AS (VALUES (-2, :two_before), (-1, :one_before), (1, :one_after), (2, :two_after)),
offered AS (
    SELECT id, idf, similarity, 0 AS nearby, 0 AS answers FROM seed
    UNION ALL
    SELECT id + distance, NULL, NULL, match * share, match * (distance = 1 AND asks > 0)
    FROM top_hit CROSS JOIN step
    WHERE is_dialogue AND id + distance NOT BETWEEN :hidden_from AND :hidden_to
    UNION ALL
    -- A query worded like an old value still wants the current one.
    SELECT p.id, hit.idf, hit.similarity, 0, 0
    FROM top_hit hit CROSS JOIN facts f ON f.id = hit.fact_id CROSS JOIN passages p ON p.fact_id = f.current_id
    WHERE p.scope_id IN (SELECT value FROM json_each(:scopes))
),
candidate AS MATERIALIZED (
    SELECT id, max(nearby) AS nearby, max(answers) AS answers,
           coalesce(max(idf), (SELECT idf FROM measured WHERE id = offered.id)) AS idf,
           coalesce(max(similarity), (SELECT similarity FROM measured WHERE id = offered.id)) AS similarity
    FROM offered GROUP BY id
),
signal AS MATERIALIZED (
    SELECT p.id, c.idf, c.similarity,
        -- A correction holds even if the clock has since gone back.
        p.valid_until IS NOT NULL AND (p.valid_until <= :now OR (
            :as_of IS NULL AND (SELECT superseded_at FROM facts WHERE id = p.fact_id) IS NOT NULL
        )) AS is_history,
        iif(p.origin = 'file', :w_note_keyword * min(c.idf / :query_idf, 1), :w_keyword * c.idf / best.idf)
            -- Where there is no vector, keywords speak for the meaning too.
            + iif(c.similarity IS NULL, :w_unembedded * iif(:vector IS NULL, c.idf / best.idf, min(c.idf / :query_idf, 1)), 0)
            AS keyword,
        iif(p.origin = 'file', :w_note_meaning, :w_meaning) * coalesce(c.similarity, 0) / best.similarity AS meaning,
        :w_neighbours * c.nearby AS neighbours,
        :w_answer * c.answers AS answer,
        :w_session * iif(p.origin = 'file', 0,
            coalesce((SELECT match FROM thread WHERE id = p.id >> :place_bits), 0)) AS session,
        :w_voice * -(p.origin = 'tool' OR (p.origin = 'assistant' AND NOT :asks_about_assistant)) AS voice,
        :w_opening * -(p.part > 0 AND p.origin != 'file') AS opening,
        :w_statement * -(p.asks * iif(length(p.marks) < :hash_bytes * :few_keywords, 1, :long_question)) AS statement,
        :w_speaker * iif(:speakers = '[]', 0, iif(p.origin = 'file', :note_on_speaker,
            coalesce(p.speaker IN (SELECT value FROM json_each(:speakers)), 0))) AS speaker,
        -- People tell of a day on that day or in the week after, or name it ("yesterday") when they do.
        :w_date * iif(:periods = '[]', 0, coalesce((
            SELECT max(max(
                p.at >= since AND p.at < until,
                :near_the_day * (p.at >= since - :told_before_ms AND p.at < until + :told_after_ms),
                coalesce(p.about_from < until AND p.about_to > since
                         AND p.about_to - p.about_from < :longest_named_ms, 0)
            )) FROM period
        ), 0)) AS date,
        :w_dated * (p.about_from IS NOT NULL) * iif(:asks_when, 1, :unasked_time) AS dated,
        :w_taste * iif(:wants_advice = 0 OR :taste_direction IS NULL OR p.origin = 'assistant', 0, coalesce((
            SELECT :wants_advice / (1 + exp(-:taste_bias
                - :taste_scale * (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:taste_direction)))))
            FROM vectors WHERE passage_id = p.id
        ), 0)) AS taste,
        p.prior + iif(p.fact_id IS NULL, 0, :w_decay * (SELECT decay - 1 FROM facts WHERE id = p.fact_id)) AS standing
    FROM best CROSS JOIN candidate c CROSS JOIN passages p ON p.id = c.id
    WHERE (:as_of IS NULL OR coalesce(p.at <= :as_of, 1))
      AND (:since IS NULL OR (p.at >= :since AND p.at < :until))
      -- A superseded fact stays, marked as history, to expose the messages that repeat it.
      AND (p.valid_until IS NULL OR p.valid_until > :now OR :include_history
           OR (SELECT current_id FROM facts WHERE id = p.fact_id) IS NOT NULL)
),
ranked AS MATERIALIZED (
    SELECT *, keyword + meaning + neighbours + answer + session + voice + opening + statement + speaker
              + date + dated + taste + standing AS score
    FROM signal ORDER BY score DESC, id DESC LIMIT :limit
)
SELECT r.id, t.ref, t.text, t.context, t.shelf, t.origin, t.speaker, t.at, t.fact_id, t.path, t.line,
       r.is_history,
       -- A clause before the question often tells something: "I bank with Monzo, how do I raise my limit?"
       iif(t.asks = 1 AND t.keywords < :few_keywords, t.text NOT GLOB '????*[,;，；、،]*', FALSE) AS is_bare_question,
       iif(:empty_direction IS NULL OR t.keywords > :most_empty_keywords, NULL, (
           SELECT :empty_bias + :empty_scale * (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:empty_direction)))
           FROM vectors WHERE passage_id = r.id
       )) AS emptiness,
       min(r.idf / :query_idf, 1) AS coverage, coalesce(r.similarity, 0),
       (SELECT passages FROM scopes WHERE id = t.scope_id) AS scope_size, r.score,
       keyword, meaning, neighbours, answer, session, voice, opening, statement, r.speaker, date, dated, taste, standing
FROM ranked r CROSS JOIN passage_texts t ON t.id = r.id
ORDER BY r.score DESC, r.id DESC
