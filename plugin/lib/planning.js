// Asking the engine for a turn's plan, and what stands in for one when it cannot answer.

import { markOf } from "./window.js";

/** The engine gives the curator this long. */
const CURATOR_MS = 15_000;

/** @type {import("./window.js").Plan} */
const UNCHANGED = {
  packet: "",
  summary: null,
  first_kept: null,
  packets: [],
  masked: [],
  strip_thinking_through: null,
};

/**
 * @param {import("./runtime.js").Runtime} runtime
 * @param {object} caller from `callerOf`
 * @param {object} turn the `context-engine` parameters that describe this turn
 * @returns {Promise<import("./window.js").Plan>}
 */
export async function planTurn(runtime, caller, turn) {
  const { client, config } = runtime;
  const session = runtime.session(caller.session_key);
  const timeoutMs = config.turnTimeoutMs + (config.assemblySubagentMode === "gated" ? CURATOR_MS : 0);
  const plan = await client.ask("context-engine", { ...caller, ...turn, ...packetSettings(config) }, timeoutMs);
  if (!plan) return standIn(session.last, JSON.stringify(caller), turn.window, config);
  session.last = { caller: JSON.stringify(caller), plan, packet: plan.packet || session.last?.packet };
  return plan;
}

/** The previous plan keeps the window small and the cache warm. Its packets are for its caller only. */
function standIn(last, caller, window, config) {
  if (!last) return UNCHANGED;
  if (last.caller !== caller) return { ...last.plan, packet: "", packets: [] };
  return { ...last.plan, packet: "" };
}

function packetSettings(config) {
  return {};
}
