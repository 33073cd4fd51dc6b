// The host's own transcript.

export async function backfill(runtime, caller, sessionTarget) {}
