-- The passages that look ahead to some days: what people said or noted before the day that they name.
--
-- Parameters: :scopes as a JSON list; :due_from :due_to, the days; :longest, the vaguest date that counts, in
--             milliseconds; :hidden_from :hidden_to, a range of passage ids to leave out; :now :most
-- One row:    a passage's id, and the start and end of the days that it names; the soonest first
SELECT p.id, p.about_from, p.about_to
FROM json_each(:scopes) scope
CROSS JOIN scopes s ON s.id = scope.value AND NOT s.replies
CROSS JOIN passages p ON p.scope_id = s.id AND p.about_to > p.at
WHERE p.about_to > :due_from AND p.about_to < :due_to + :longest AND p.about_from < :due_to
  AND p.about_to - p.about_from <= :longest
  -- A day's own notes say "today" of what is done. In a chat, that is as often what is still to come.
  AND (p.about_from > p.at OR (p.origin != 'file' AND p.asks < 1))
  AND coalesce(p.valid_until > :now, TRUE) AND p.prior >= 0
  AND p.id NOT BETWEEN :hidden_from AND :hidden_to
ORDER BY p.about_from <= p.at, p.about_to, p.at DESC
LIMIT :most
