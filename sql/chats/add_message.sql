-- Stores a message unless it is already there. Returns its id if it was new. Parameters: its columns.
INSERT INTO messages (
    session_id, identity, at, role, origin, audience, speaker, noise, forgotten, tool_call_id, is_error,
    blocks, text
) VALUES (
    :session_id, :identity, :at, :role, :origin, :audience, :speaker, :noise, :forgotten, :tool_call_id,
    :is_error, :blocks, :text
)
ON CONFLICT (identity) DO NOTHING
RETURNING id
