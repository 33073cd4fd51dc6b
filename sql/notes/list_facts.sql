-- The facts that hold at one time, or with :include_history all that ever did. A NULL filter lets all pass.
-- :workspace, :now, :at (NULL for now), :include_history, :id, :key, :priority, :category, :topic, :circle
SELECT 'f' || f.id, f.text, f.title, f.priority, f.category, f.topic, f.key,
       CASE WHEN f.superseded_at IS NOT NULL THEN 'superseded'
            WHEN f.expires_at <= :now THEN 'expired'
            ELSE 'current'
       END AS status,
       f.agent, f.guild, f.scope, f.source, d.path, f.line, 'f' || f.superseded_by,
       (SELECT count(*) FROM access_log WHERE route = 'search' AND ref = 'f' || f.id) AS uses,
       f.stated_at, coalesce(f.superseded_at, f.expires_at) AS valid_until, f.importance
FROM facts f
JOIN documents d ON d.id = f.document_id
WHERE f.workspace = :workspace
  AND (:include_history OR coalesce(f.stated_at <= :at, TRUE)
                           AND coalesce(f.superseded_at > coalesce(:at, :now), TRUE)
                           AND coalesce(f.expires_at > coalesce(:at, :now), TRUE))
  AND (:id IS NULL OR f.id = :id)
  AND (:key IS NULL OR f.key = :key)
  AND (:priority IS NULL OR f.priority = :priority)
  AND (:category IS NULL OR f.category = :category)
  AND (:topic IS NULL OR f.topic = :topic COLLATE NOCASE)
  AND (:circle IS NULL OR f.guild = :circle)
ORDER BY f.superseded_at NULLS LAST, f.archived DESC, d.path, f.line
