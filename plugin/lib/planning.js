// Asking the engine for a turn's plan, and what stands in for one when it cannot answer.

import { STARTUP_GRACE_MS } from "./client.js";

/** The engine gives the curator this long. */
const CURATOR_MS = 15_000;

/** @type {import("./window.js").Plan} */
const UNCHANGED = {
  packet: "",
  summary: null,
  summarised_through: null,
  packets: [],
  masked: [],
  thinking_stripped_through: null,
};

/** The longest that `planTurn` can take, with a second to spare. */
export function longestPlanMs(config) {
  return planTimeoutMs(config) + STARTUP_GRACE_MS + 1_000;
}

function planTimeoutMs({ turnTimeoutMs, assemblySubagentMode }) {
  return turnTimeoutMs + (assemblySubagentMode === "gated" ? CURATOR_MS : 0);
}

/**
 * @param {import("./runtime.js").Runtime} runtime
 * @param {object} caller from `callerOf`
 * @param {object} turn the `context-engine` parameters that describe this turn
 * @param {number} bootstrapChars how much of MEMORY.md the model has already
 * @returns {Promise<import("./window.js").Plan>}
 */
export async function planTurn(runtime, caller, turn, bootstrapChars = 0) {
  const { client, config } = runtime;
  const session = runtime.session(caller.session_key);
  const settings = {
    options: packetOptions(config, bootstrapChars),
    compact_wait_secs: config.turnTimeoutMs / 2 / 1000,
  };
  const plan = await client.ask("context-engine", { ...caller, ...turn, ...settings }, planTimeoutMs(config));
  const asker = JSON.stringify([caller.sender_id, caller.sender_channel, caller.sender_is_owner]);
  if (plan) {
    session.last = { sessionId: turn.session_id, asker, plan };
    return plan;
  }
  if (session.last?.sessionId !== turn.session_id) return UNCHANGED;
  return standIn(session.last, asker, config);
}

/** The previous plan keeps the window small and the cache warm. What it recalled is for its asker only. */
function standIn({ plan, asker: previousAsker }, asker, config) {
  if (asker !== previousAsker) return { ...plan, packet: "", packets: [], summary: plan.summary && "" };
  return { ...plan, packet: config.recoverLastPacket ? plan.packet : "" };
}

function packetOptions(config, bootstrapChars) {
  const curator = {
    provider: config.assemblySubagentProvider,
    model: config.assemblySubagentModel,
    candidate_threshold: config.contextPacketCandidateThreshold,
    max_tokens: config.contextPacketMaxTokens,
  };
  return {
    limits: {
      state_chars: config.injectSessionState ? config.maxSessionStateChars : 0,
      lessons: config.injectHighRiskLessons ? config.maxHighRiskLessons : 0,
      lesson_chars: config.maxLessonChars,
    },
    bootstrap_chars: bootstrapChars,
    curator: config.assemblySubagentMode === "gated" ? curator : undefined,
    recover: config.recoverLastPacket,
  };
}
