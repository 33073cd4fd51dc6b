// The Codex harness keeps a thread of its own. It takes our messages once per epoch, and after that only
// each prompt, so the packet travels with the prompt.

import { createHash } from "node:crypto";

export function keepsOwnThread({ runtimeSettings }) {
  return runtimeSettings?.executionHost?.id === "codex-app-server";
}

/** @param {import("./window.js").Plan} plan */
export function withoutNewPacket(plan) {
  return plan.packet ? { ...plan, packets: plan.packets.slice(0, -1) } : plan;
}

/**
 * A new epoch starts a new thread. It comes whenever something must leave the old one: at a reset, a
 * compaction or an erasure, and when packets are shed or the audience changes, which both strip thinking.
 * @param {import("./window.js").Plan} plan
 */
export function projectionOf(plan, sessionId, resetAt) {
  const facts = [sessionId, resetAt, plan.summary, plan.masked, plan.thinking_stripped_through];
  const epoch = createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 16);
  return { mode: "thread_bootstrap", epoch };
}
