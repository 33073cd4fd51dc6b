// The host's requests to compact: /compact, a provider overflow, or a full window.

import { isIncognito } from "./caller.js";
import { backfill, writeSummary } from "./transcript.js";

/** The host fails the turn when it is declined in any other words. */
const NOTHING_TO_COMPACT = { ok: true, compacted: false, reason: "nothing to compact" };
const ENGINE_FAILED = { ok: false, compacted: false, reason: "the Moon engine could not compact" };

/** @param {import("./runtime.js").Runtime} runtime */
export async function compact(runtime, caller, params) {
  const { client, config, logger } = runtime;
  // The engine summarises what it has recorded, and of an incognito chat that is nothing.
  if (isIncognito(caller.session_key)) return handBack(logger, params);

  await runtime.outbox.drain();
  await backfill(runtime, caller, params.sessionTarget);
  const overflowed = params.runtimeContext?.trigger === "overflow";
  const request = {
    session_id: params.sessionId,
    compact: true,
    instructions: params.customInstructions,
    used_tokens: overflowed
      ? Math.max(params.currentTokenCount ?? 0, params.tokenBudget)
      : params.currentTokenCount,
    max_tokens: params.tokenBudget,
    query: "",
  };
  const plan = await runtime.model.boundTo(caller.agent, params.runtimeContext?.llm, () =>
    client.ask("context-engine", { ...caller, ...request }, config.contextEngineTimeoutMs),
  );
  if (!plan) return config.fallbackMode === "openclaw" ? handBack(logger, params) : ENGINE_FAILED;

  const { handed_back, compacted, tokens_before, tokens_after } = plan.compaction;
  if (handed_back) return handBack(logger, params);
  if (!compacted) return config.compactFallbackOnSkip ? handBack(logger, params) : NOTHING_TO_COMPACT;
  runtime.session(caller.session_key).last = undefined;
  await writeSummary(logger, params.sessionTarget, plan);
  const result = { summary: plan.summary, tokensBefore: tokens_before, tokensAfter: tokens_after };
  return { ok: true, compacted: true, result };
}

async function handBack(logger, params) {
  try {
    const { delegateCompactionToRuntime } = await import("openclaw/plugin-sdk/core");
    return await delegateCompactionToRuntime(params);
  } catch (error) {
    logger.warn(`moon: the host could not compact: ${error.message}`);
    return { ok: false, compacted: false, reason: error.message };
  }
}
