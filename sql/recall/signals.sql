-- The first part of the ranking: what is known of each passage that the by_….sql searches found, and of its
-- neighbours (`signal`), and of the prompt as a whole (`prompt`). A fitted_….sql and rank.sql follow it.
--
-- Parameters
--   :found :singled_out                  JSON lists of what the searches returned. Of the first, only the best
--                                        :shortlist are judged. The others were picked for more than their match
--   :scopes :speakers :periods           JSON lists: what the caller may see, and the speakers and days that are named
--   :idfs :query_idf :unique_idf         from idf.sql
--   :marks :pairs                        the prompt's keywords in order, as `passages.marks`; each two in a row, in hex
--   :vector :unrelated                   its embedding (or NULL), and the model's cosine for unrelated texts
--   :taste_… :change_… :subject_…        three probes (engine/recall/directions.py), NULL without a model
--   :now :as_of :include_history         which facts count as current
--   :since :until                        the time to keep to, or NULL
--   :hidden_from :hidden_to              a range of passage ids to leave out
--   :hits                                how many of the best matches may bring a neighbour on each side
--   :pause                               how long a silence ends a conversation
--   :prompt and the rest                 its text, and what its wording and the classifier say of it
WITH
period AS MATERIALIZED (
    SELECT value ->> 0 AS since, value ->> 1 AS until FROM json_each(:periods)
),
term AS MATERIALIZED (
    SELECT unhex(value ->> 1) AS hash, value ->> 2 AS idf, value ->> 3 AS idf_in_chat FROM json_each(:idfs)
),
pair AS MATERIALIZED (
    SELECT unhex(value) AS hashes FROM json_each(:pairs)
),
singled_out (id) AS MATERIALIZED (
    SELECT value FROM json_each(:singled_out)
),
-- A passage is measured in full, by whichever search it was found and whatever that search could afford.
measured AS NOT MATERIALIZED (
    SELECT p.id, p.at, p.origin = 'assistant' AS is_reply,
        (SELECT total(iif(p.origin = 'file', idf, idf_in_chat)) FROM term WHERE instr(p.marks, hash)) AS idf,
        iif(:vector IS NULL, 0, coalesce(
            (
                SELECT (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:vector)) - :unrelated) / (1 - :unrelated)
                FROM vectors WHERE passage_id = p.id
            ),
            -- Until it has its vector, its words stand in.
            (SELECT 0.7 * min(total(idf) / :query_idf, 1) FROM term WHERE instr(p.marks, hash))
        )) AS similarity,
        coalesce(p.speaker IN (SELECT value FROM json_each(:speakers)), 0)
            + EXISTS (SELECT 1 FROM period WHERE p.at >= since AND p.at < until) AS pointed_at,
        -- A bare question, or this very one asked before, matches well and tells nothing. A clause before a
        -- question often does: "I bank with Monzo, how do I raise my limit?"
        CASE WHEN p.origin NOT IN ('file', 'tool') AND (p.asks = 1 OR instr(p.marks, :marks)) THEN (
            SELECT (p.asks = 1 AND keywords < 8 AND text NOT GLOB '????*[,;，；、،]*')
                OR (NOT :is_search AND rtrim(text, ' .!?。！？') = rtrim(:prompt, ' .!?。！？') COLLATE NOCASE)
            FROM passage_texts WHERE id = p.id
        ) ELSE 0 END AS only_asks
    FROM passages p
),
seed AS MATERIALIZED (
    SELECT * FROM measured
    WHERE id IN (SELECT value FROM json_each(:found) UNION ALL SELECT id FROM singled_out)
),
best AS MATERIALIZED (
    SELECT coalesce(max(max(idf), 1), 1) * 1.0 AS idf, max(coalesce(max(similarity), 0), 0.05) AS similarity
    FROM seed WHERE NOT only_asks
),
-- A match is the mean of a passage's share of the best keywords, and of the upper half of the best similarity.
shortlist AS MATERIALIZED (
    SELECT seed.*, min(1, (seed.idf / best.idf + iif(:vector IS NULL, seed.idf / best.idf,
                           max(0, 2 * seed.similarity / max(best.similarity, 0.3) - 1))) / 2) AS match
    FROM seed, best
    ORDER BY (match + 0.3 * seed.similarity) * (1 + pointed_at) * iif(is_reply, :reply_weight, 1) DESC, seed.id
    LIMIT :shortlist
),
hit AS MATERIALIZED (
    SELECT top.*, row_number() OVER () AS place, p.asks, p.fact_id, p.origin, p.speaker
    FROM (SELECT * FROM shortlist LIMIT :hits) top CROSS JOIN passages p ON p.id = top.id
),
-- The best match that a person said or noted. What they said later may have replaced it.
anchor AS MATERIALIZED (
    SELECT hit.*, (SELECT vector FROM vectors WHERE passage_id = hit.id AND :vector IS NOT NULL) AS vector
    FROM (SELECT 1) LEFT JOIN (
        SELECT * FROM hit WHERE NOT only_asks ORDER BY origin IN ('assistant', 'tool'), place LIMIT 1
    ) hit
),
thread AS MATERIALIZED (
    SELECT id >> 24 AS id, max(match) AS match FROM hit GROUP BY 1
),
-- In a coding session, what came of a request is told at the end of its turn, far from the request itself.
turn AS MATERIALIZED (
    SELECT id, match, (
        SELECT max(id) FROM passages WHERE id BETWEEN hit.id AND coalesce((
            SELECT min(id) - 1 FROM passages WHERE id BETWEEN hit.id + 1 AND hit.id + 200 AND origin = 'owner' AND part = 0
        ), hit.id + 200) AND origin = 'assistant' AND part = 0
    ) AS closing
    FROM hit WHERE :in_project AND origin != 'file' AND place <= 8
),
step (distance) AS (VALUES (-1), (1), (2)),
brought (id, distance, match, asks, idf, similarity) AS (
    SELECT p.id, distance, match, hit.asks, 0, -1
    FROM hit CROSS JOIN step CROSS JOIN passages p ON p.id = hit.id + distance
    WHERE place * abs(distance) <= :hits AND (match > 0.3 OR place = 1) AND (p.origin = 'file' OR abs(p.at - hit.at) < :pause)
      -- A question that went unanswered is not answered by whatever its asker said next.
      AND NOT (only_asks AND distance > 0 AND p.origin = 'owner' AND hit.origin = 'owner' AND p.speaker IS hit.speaker)
    UNION ALL
    SELECT p.id, 3, match, 0, 0, -1 FROM turn CROSS JOIN passages p ON p.id BETWEEN closing - 2 AND closing + 8
    WHERE p.id BETWEEN closing AND closing + 2 AND p.origin = 'assistant' OR p.speaker IN ('files', 'commit')
    UNION ALL
    -- A query worded like an old value still wants the current one.
    SELECT p.id, 0, 0, 0, hit.idf, hit.similarity
    FROM hit CROSS JOIN facts f ON f.id = hit.fact_id CROSS JOIN passages p ON p.fact_id = f.current_id
    WHERE p.scope_id IN (SELECT value FROM json_each(:scopes))
),
offered (id, distance, match, asks, idf, similarity, only_asks) AS (
    SELECT id, 0, 0, 0, idf, similarity, only_asks FROM seed
    WHERE id IN (SELECT id FROM shortlist UNION ALL SELECT id FROM singled_out)
    UNION ALL
    SELECT id, distance, match, asks, max(b.idf, m.idf), max(b.similarity, m.similarity), only_asks
    FROM brought b CROSS JOIN measured m USING (id)
),
part (start) AS MATERIALIZED (
    SELECT 1 + key * length(:vector) FROM json_each('[1, 2, 3, 4, 5, 6, 7, 8]')
),
gathered AS MATERIALIZED (
    SELECT id, max(idf) AS idf, max(similarity) AS similarity, only_asks,
        (
            SELECT (1 - min(vec_distance_cosine(vec_int8(substr(parts, start, length(:vector))), vec_int8(:vector)))
                    - :unrelated) / (1 - :unrelated)
            FROM vectors CROSS JOIN part WHERE passage_id = id AND parts > x'' AND start < length(parts)
        ) AS best_part,
        max(match * (distance = 1)) AS follows, max(match * (distance = -1)) AS precedes,
        max(match * (distance = 2)) AS follows_two,
        max(match * (distance = 1 AND asks > 0)) AS answers, max(match * (distance = 3)) AS closes
    FROM offered WHERE id NOT BETWEEN :hidden_from AND :hidden_to GROUP BY id
),
candidate AS MATERIALIZED (
    SELECT *, rank() OVER (ORDER BY only_asks, closeness DESC) AS place FROM (
        SELECT *, min(idf / :query_idf, 1) AS coverage,
            (similarity + coalesce(best_part, similarity)) / 2 + 0.3 * min(idf / :query_idf, 1) AS closeness
        FROM gathered
    )
),
prompt AS MATERIALIZED (
    SELECT best.similarity AS best_similarity, min(best.idf / :query_idf, 1) AS best_coverage, top.*,
        (SELECT min(total(idf) / :query_idf, 1) FROM term) AS known,
        min(best.idf / :unique_idf, 3) AS best_rarity,
        min(:unique_idf / 500, 2) AS size, ln(1 + length(:marks) / 3) AS words, :speakers != '[]' AS names_speaker,
        :is_question AS is_question, :is_unspaced AS is_unspaced,
        :worded_so AS worded_so, :needs_memory AS needs_memory, :wants_advice AS wants_advice,
        :only_tells AS only_tells, :in_project AS in_project,
        best.similarity * (1 - min(best.idf / :query_idf, 1)) AS in_other_words
    FROM best, (
        SELECT coalesce(max(closeness), 0) AS closest, coalesce(avg(closeness), 0) AS crowd,
            coalesce(max(closeness) - min(closeness) FILTER (WHERE place <= 5), 0) AS lead
        FROM candidate WHERE place <= 20 AND NOT only_asks
    ) top
),
described AS MATERIALIZED (
    SELECT p.id, c.only_asks,
        -- A correction holds even if the clock has since gone back.
        p.valid_until IS NOT NULL AND (p.valid_until <= :now OR (
            :as_of IS NULL AND (SELECT superseded_at FROM facts WHERE id = p.fact_id) IS NOT NULL
        )) AS is_history,
        c.similarity, coalesce(best_part, c.similarity) AS in_part, coverage, closest - closeness AS behind,
        -- The best match has nearly all the telling words, and this one few of them.
        best_coverage * best_coverage * (1 - min(c.idf / best.idf, 1)) * min(best_rarity, 2) AS outdone,
        min(c.idf / best.idf, 1) AS keywords,
        iif(c.idf, coalesce((SELECT idf FROM term WHERE instr(p.marks, hash)), 0) / :unique_idf, 0) AS rarest,
        iif(c.idf, (SELECT ln(1 + count(*)) FROM pair WHERE instr(p.marks, hashes)), 0) AS phrase,
        ln(c.place) AS place,
        ln(1 + length(p.marks) / 3) AS length,
        ln(coalesce(p.length, length(p.text))) AS chars,
        p.origin != 'file' AND coalesce(p.at - (SELECT at FROM passages WHERE id = p.id - 1) >= :pause, 1) AS opens,
        c.follows, c.precedes, c.follows_two, c.answers, c.closes,
        coalesce((SELECT match FROM thread WHERE id = p.id >> 24), 0) AS thread,
        p.origin = 'file' AS is_note,
        p.fact_id IS NOT NULL AS is_fact,
        p.at IS NULL AS is_undated,
        -- Bytes to a character tell scripts apart. In another script, a note can match only by its meaning.
        coalesce(min(abs(1.0 * octet_length(p.text) / length(p.text) - :bytes_a_character), 1), 0) AS other_script,
        (p.origin = 'assistant') * (1 - :about_assistant) AS is_reply,
        p.origin = 'tool' AS is_work,
        p.origin = 'tool' AND :prompt LIKE '%' || rtrim(p.speaker, 's') || '%' AS is_work_named,  -- "which command…"
        p.asks,
        coalesce(p.speaker IN (SELECT value FROM json_each(:speakers)), 0) AS is_named,
        -- People tell of a day on that day or in the week after, or name it ("yesterday") when they do.
        iif(:periods = '[]', 0, coalesce((
            SELECT max(max(
                p.at >= since AND p.at < until,
                0.6 * (p.at >= since - 86400000 AND p.at < until + 7 * 86400000),
                coalesce(p.about_from < until AND p.about_to > since AND p.about_to - p.about_from < 40 * 86400000, 0)
            )) FROM period
        ), 0)) AS on_the_day,
        p.about_from IS NOT NULL AS names_time,
        p.prior,
        coalesce(sign(p.at - anchor.at) * ln(1 + abs(p.at - anchor.at) / 86400000), 0) AS newer,
        coalesce(p.at > anchor.at AND iif(anchor.origin = 'person', p.speaker IS anchor.speaker, p.origin IN ('owner', 'file')), 0) AS is_later,
        iif(v.vector IS NULL OR anchor.vector IS NULL, p.id IS anchor.id, 1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(anchor.vector))) AS kinship,
        iif(v.vector IS NULL OR :taste_direction IS NULL, 0, 1 / (1 + exp(-:taste_bias
            - :taste_scale * (1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(:taste_direction)))))) AS taste,
        iif(v.vector IS NULL OR :change_direction IS NULL, 0, 1 / (1 + exp(-coalesce(v.change_odds, :change_bias
            + :change_scale * (1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(:change_direction))))))) AS change,
        iif(v.vector IS NULL OR :subject_direction IS NULL, 0, min(max(0, 1 + (:subject_bias
            + :subject_scale * (1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(:subject_direction)))) / 7), 1.5)) AS subject
    FROM best CROSS JOIN prompt CROSS JOIN anchor CROSS JOIN candidate c CROSS JOIN passages p ON p.id = c.id
    LEFT JOIN vectors v ON v.passage_id = iif(:vector IS NULL OR p.origin IN ('assistant', 'tool'), NULL, p.id)
    WHERE (:as_of IS NULL OR coalesce(p.at <= :as_of, 1))
      AND (:since IS NULL OR (p.at >= :since AND p.at < :until))
      AND (:include_history OR NOT is_history)
),
-- After the first three, each column is an input of the fit.
signal AS NOT MATERIALIZED (
    SELECT *, is_later * change * subject AS replaces, taste * :wants_advice AS suits,
        coverage / exp(length / 2) AS density
    FROM described
)
