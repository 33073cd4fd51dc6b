-- Scores the passages that the by_….sql searches found, and their neighbours.
--
-- Parameters
--   :found                            what those searches returned, as a JSON list of their lists
--   :scopes                           what the caller may see
--   :rarities :query_rarity :speakers from rarities.sql and speakers.sql
--   :vector :unrelated                the query's vector (or NULL), and the model's cosine for unrelated texts
--   :periods :asks_when :asks_about_assistant   what the query's wording says
--   :now :as_of :include_history      which facts count as current
--   :hidden_from :hidden_to           a range of passage ids to leave out
--   :lenders :limit                   how many of the best matches lift their neighbours; how many rows
--   :w_…                              the weights; engine/recall/weights.py says what each is for
--
-- One row is a candidate, best first. Its score is the sum of the columns from `keyword` to `standing`.
-- `coverage` and `similarity` do not depend on the other candidates, so they tell whether any is relevant,
-- given the number of `rivals` in its scope that might have matched by chance.
WITH
period AS MATERIALIZED (
    SELECT value ->> 0 AS since, value ->> 1 AS until FROM json_each(:periods)
),
term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS mark, value ->> 2 AS rarity, value ->> 3 AS rarity_in_chat FROM json_each(:rarities)
),
-- A passage is measured in full, by whichever search it was found and whatever that search could afford.
measured AS NOT MATERIALIZED (
    SELECT p.id,
        (SELECT total(iif(p.origin = 'file', rarity, rarity_in_chat)) FROM term WHERE instr(p.marks, mark)) AS rarity,
        coalesce((
            SELECT (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector)) - :unrelated) / (1 - :unrelated)
            FROM vectors WHERE passage_id = p.id AND :vector IS NOT NULL
        ), 0) AS similarity,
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
    SELECT max(max(rarity), 1) * 1.0 AS rarity, max(max(similarity), 0.3) AS similarity FROM seed
),
lender AS MATERIALIZED (
    SELECT top.*, p.asks, p.fact_id, p.message_id IS NOT NULL OR p.speaker IS NOT NULL AS is_dialogue
    FROM (
        SELECT seed.id, seed.rarity, seed.similarity,
               (seed.rarity / best.rarity + max(0, 2 * seed.similarity / best.similarity - 1)) / 2 AS match
        FROM seed, best ORDER BY match * (1 + pointed_at) DESC, seed.id LIMIT :lenders
    ) top CROSS JOIN passages p ON p.id = top.id
),
thread AS MATERIALIZED (
    SELECT id >> 24 AS id, max(match) AS match FROM lender GROUP BY 1
),
-- What is said around a match is often about the same thing, and most of all the reply to a question.
step (distance, share) AS (VALUES (-2, 0.4), (-1, 0.7), (1, 0.6), (2, 1.0)),
offered AS (
    SELECT id, rarity, similarity, 0 AS nearby, 0 AS answers FROM seed
    UNION ALL
    SELECT id + distance, NULL, NULL, match * share, match * (distance = 1 AND asks > 0)
    FROM lender CROSS JOIN step
    WHERE is_dialogue AND id + distance NOT BETWEEN :hidden_from AND :hidden_to
    UNION ALL
    -- A query worded like an old value still wants the current one.
    SELECT p.id, l.rarity, l.similarity, 0, 0
    FROM lender l CROSS JOIN facts f ON f.id = l.fact_id CROSS JOIN passages p ON p.fact_id = f.current_id
    WHERE p.scope_id IN (SELECT value FROM json_each(:scopes))
),
candidate AS MATERIALIZED (
    SELECT id, max(nearby) AS nearby, max(answers) AS answers,
           coalesce(max(rarity), (SELECT rarity FROM measured WHERE id = offered.id)) AS rarity,
           coalesce(max(similarity), (SELECT similarity FROM measured WHERE id = offered.id)) AS similarity
    FROM offered GROUP BY id
),
signal AS MATERIALIZED (
    SELECT p.id, c.rarity, c.similarity,
        -- A correction holds even if the clock has since gone back.
        p.valid_until IS NOT NULL AND (p.valid_until <= :now OR (
            :as_of IS NULL AND (SELECT superseded_at FROM facts WHERE id = p.fact_id) IS NOT NULL
        )) AS is_history,
        :w_keyword * c.rarity / best.rarity AS keyword,
        :w_meaning * c.similarity / best.similarity AS meaning,
        :w_neighbours * c.nearby AS neighbours,
        :w_answer * c.answers AS answer,
        :w_session * iif(p.origin = 'file',
            c.rarity / best.rarity, coalesce((SELECT match FROM thread WHERE id = p.id >> 24), 0)) AS session,
        :w_voice * -(p.origin = 'tool' OR (p.origin = 'assistant' AND NOT :asks_about_assistant)) AS voice,
        :w_opening * -(p.part > 0 AND p.origin != 'file') AS opening,
        :w_statement * -(p.asks * iif(length(p.marks) < 3 * 8, 1, 0.2)) AS statement,
        :w_speaker * iif(:speakers = '[]', 0, iif(p.origin = 'file', 0.5,
            coalesce(p.speaker IN (SELECT value FROM json_each(:speakers)), 0))) AS speaker,
        -- People tell of a day on that day or in the week after, or name it ("yesterday") when they do.
        :w_date * iif(:periods = '[]', 0, coalesce((
            SELECT max(max(
                p.at >= since AND p.at < until,
                0.6 * (p.at >= since - 86400000 AND p.at < until + 7 * 86400000),
                coalesce(p.about_from < until AND p.about_to > since
                         AND p.about_to - p.about_from < 40 * 86400000, 0)
            )) FROM period
        ), 0)) AS date,
        :w_dated * (p.about_from IS NOT NULL) * iif(:asks_when, 1, 0.2) AS dated,
        -- Decay is at least 0.5, so age only orders facts that match alike.
        p.prior + iif(p.origin = 'file', :w_curated, 0)
            + iif(p.fact_id IS NULL, 0, :w_decay * (SELECT decay - 1 FROM facts WHERE id = p.fact_id)) AS standing
    FROM best CROSS JOIN candidate c CROSS JOIN passages p ON p.id = c.id
    WHERE (:as_of IS NULL OR coalesce(p.at <= :as_of, 1))
      -- A superseded fact stays, marked as history, to expose the messages that repeat it.
      AND (p.valid_until IS NULL OR p.valid_until > :now OR :include_history
           OR (SELECT current_id FROM facts WHERE id = p.fact_id) IS NOT NULL)
),
ranked AS MATERIALIZED (
    SELECT *, keyword + meaning + neighbours + answer + session + voice + opening + statement + speaker
              + date + dated + standing AS score
    FROM signal ORDER BY score DESC, id DESC LIMIT :limit
)
SELECT r.id, t.ref, t.text, t.context, t.shelf, t.origin, t.speaker, t.at, t.fact_id, t.path, t.line,
       r.is_history, t.asks = 1 AND t.keywords < 8 AS is_bare_question,
       r.rarity / max(:query_rarity, 1) AS coverage, r.similarity,
       (SELECT passages FROM scopes WHERE id = t.scope_id) AS rivals, r.score,
       keyword, meaning, neighbours, answer, session, voice, opening, statement, r.speaker, date, dated, standing
FROM ranked r CROSS JOIN passage_texts t ON t.id = r.id
ORDER BY r.score DESC, r.id DESC
