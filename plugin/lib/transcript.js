// The host's own transcript: read for turns it never committed, and told of our summaries.
// Neither call is part of the documented SDK, so each is imported where its loss can be survived, and
// `engine verify` runs check-host.js to see that both are still there.

import { isIncognito } from "./caller.js";

/**
 * Record what the transcript has gained since the last call. Never rejects.
 * @param {import("./runtime.js").Runtime} runtime
 */
export function backfill(runtime, caller, sessionTarget) {
  if (!sessionTarget || isIncognito(caller.session_key)) return Promise.resolve();
  const session = runtime.session(caller.session_key);
  session.backfilling = (session.backfilling ?? Promise.resolve())
    .then(() => recordPages(runtime, session, caller, sessionTarget))
    .catch((error) => runtime.logger.info(`moon: no backfill this time: ${error.message}`));
  return session.backfilling;
}

async function recordPages({ client, config }, session, caller, target) {
  const { readSessionTranscriptRawDelta } = await import("openclaw/plugin-sdk/session-transcript-runtime");
  if (session.cursorOf !== target.sessionId) session.cursor = undefined;
  session.cursorOf = target.sessionId;
  let page = {};
  do {
    page = await readSessionTranscriptRawDelta({
      ...target,
      cursor: session.cursor,
      maxBytes: page.requiredBytes,
    });
    const messages = (page.events ?? []).map(({ event }) => outlined(event));
    if (messages.length > 0) {
      const params = { ...caller, session_id: target.sessionId, messages };
      await client.report("record", params, config.contextEngineTimeoutMs);
    }
    session.cursor = page.cursor;
  } while (page.hasMore || page.kind === "reset"); // "reset": the transcript was rewritten, so start over
}

/** Of the host's bookkeeping, the engine needs only its place in the tree, to follow a rewind. */
function outlined(event) {
  if (["message", "reset", "leaf"].includes(event.type)) return event;
  return { type: event.type, id: event.id, parentId: event.parentId };
}

/**
 * Store a summary as the host's own compaction entry, so that it holds without this plugin too.
 * Never rejects: until this succeeds, every plan puts the summary in.
 * @param {import("./window.js").Plan} plan
 */
export async function writeSummary(logger, sessionTarget, { summary, compaction }) {
  if (!compaction.first_kept_at) return;
  try {
    const { SessionManager } = await import("openclaw/plugin-sdk/agent-sessions");
    const transcript = await SessionManager.openAsync(sessionTarget);
    const firstKept = transcript
      .getBranch()
      .find(({ message }) => message?.role === "user" && message.timestamp === compaction.first_kept_at);
    if (!firstKept) return;
    // Hosts that have the first have deprecated the second.
    const append = transcript.appendCompactionAsync ?? transcript.appendCompaction;
    await append.call(transcript, summary, firstKept.id, compaction.tokens_before, { by: "moon" }, true);
  } catch (error) {
    logger.info(`moon: the summary was not written to the host's transcript: ${error.message}`);
  }
}
