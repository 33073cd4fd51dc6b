-- The lasting statements that the owner made to one agent, newest first:
-- subject, sentence, time, session, and the message's id, text and audience.
-- Parameters: :agent :workspace :now :audiences (a JSON list) :subject (or NULL for all) :limit
SELECT e.subject, e.text, max(m.at) AS at, s.name, m.id, m.text, m.audience
FROM profile_entries e INDEXED BY profile_by_subject
CROSS JOIN messages m ON m.id = e.message_id
CROSS JOIN sessions s ON s.id = m.session_id
WHERE e.message_id IS NOT NULL AND e.subject BETWEEN coalesce(:subject, 'a') AND coalesce(:subject, 'z')
  AND s.agent = :agent AND m.audience IN (SELECT value FROM json_each(:audiences)) AND NOT m.noise
  -- A sentence that became one of the owner's facts shares that fact's fate: retired, deleted or undone.
  AND (m.audience <> 'owner' OR NOT EXISTS (
      SELECT 1 FROM profile_entries noted CROSS JOIN facts f ON f.id = noted.fact_id
      WHERE noted.fingerprint = e.fingerprint AND f.workspace = :workspace AND f.document_id IS NOT NULL
        AND f.guild IS NULL AND (f.scope IS NOT 'private' OR f.agent IS NULL OR lower(f.agent) = :agent)
        AND min(coalesce(f.superseded_at, :now + 1), coalesce(f.expires_at, :now + 1)) > m.at
      UNION ALL
      SELECT 1 FROM distilled
      WHERE workspace = :workspace AND fingerprint = e.fingerprint AND coalesce(superseded_at > m.at, TRUE)
  ))
  -- A turn in which the agent changed memory by tool has been dealt with, and may have asked to forget.
  AND NOT EXISTS (
      SELECT 1 FROM messages tool
      WHERE tool.session_id = m.session_id AND tool.at >= m.at AND tool.at < coalesce(
                (SELECT min(at) FROM messages WHERE session_id = m.session_id AND at > m.at AND role = 'user'),
                1 << 62)
        AND tool.role = 'toolResult' AND NOT tool.is_error
        AND tool.speaker IN ('memory_remember', 'memory_correct', 'memory_forget', 'memory_lesson')
  )
GROUP BY e.fingerprint
ORDER BY at DESC, m.id DESC, e.id
LIMIT :limit
