-- What holds about the owner, as one agent may know it, newest first: ref, subject, text, source, time.
-- The source is a message's session, or a fact's file and line. Parameters: :agent :workspace :now
WITH noted AS MATERIALIZED (
    SELECT f.id, e.subject, e.fingerprint, f.text, d.path || ':' || f.line AS source, f.stated_at AS at,
           min(coalesce(f.superseded_at, :now + 1), coalesce(f.expires_at, :now + 1)) AS valid_until,
           f.superseded_at IS NULL AND NOT f.archived AS is_current
    FROM profile_entries e
    CROSS JOIN facts f ON f.id = e.fact_id
    CROSS JOIN documents d ON d.id = f.document_id
    WHERE f.workspace = :workspace AND f.guild IS NULL
      AND (f.scope IS NOT 'private' OR f.agent IS NULL OR lower(f.agent) = :agent)
),
said AS (
    -- A sentence that became a fact shares that fact's fate: retired, deleted or undone.
    SELECT m.id, e.subject, e.text, s.name AS source, max(m.at) AS at
    FROM profile_entries e
    CROSS JOIN messages m ON m.id = e.message_id
    CROSS JOIN sessions s ON s.id = m.session_id
    WHERE s.agent = :agent AND NOT m.noise
      AND NOT EXISTS (SELECT 1 FROM noted WHERE fingerprint = e.fingerprint AND valid_until > m.at)
      AND NOT EXISTS (
          SELECT 1 FROM distilled
          WHERE workspace = :workspace AND fingerprint = e.fingerprint AND coalesce(superseded_at > m.at, TRUE)
      )
      AND NOT EXISTS (
          SELECT 1 FROM corrected_messages c CROSS JOIN facts f ON f.id = c.fact_id
          WHERE c.message_id = m.id AND f.document_id IS NOT NULL
      )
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
)
SELECT 'f' || id AS ref, subject, text, source, at FROM noted
WHERE subject IS NOT NULL AND is_current AND valid_until > :now
UNION ALL
SELECT 'm' || id, subject, text, source, at FROM said
ORDER BY at DESC, ref
