// OpenClaw's context engine. The host builds one for each turn or compaction.
// No method may throw: the host would put its legacy engine in our place.

import { callerOf, isIncognito } from "./caller.js";
import { compact } from "./compaction.js";
import { planTurn } from "./planning.js";
import { backfill } from "./transcript.js";
import { applyPlan, estimateTokens, outline } from "./window.js";

export class ContextEngine {
  info = {
    id: "moon",
    name: "Moon",
    ownsCompaction: true,
    transcriptSemantics: {
      currentTurnFence: "before-current-turn-entry-v1",
      turnAdvancementIdempotency: "atomic-idempotent-v1",
    },
  };

  /** The session this turn belongs to, from its first `assemble`. */
  #session;
  /** The user's words. After an overflow the host's `prompt` only says to continue. */
  #prompt;
  /** One plan serves every model request of the turn. */
  #planned;

  /** @param {import("./runtime.js").Runtime} runtime */
  constructor(runtime, workspaceDir) {
    this.runtime = runtime;
    this.workspaceDir = workspaceDir;
  }

  /** Required by the host, which delivers messages through `commitTurn` instead. */
  async ingest() {
    return { ingested: false };
  }

  async bootstrap(params) {
    this.runtime.start();
    backfill(this.runtime, this.#caller(params), params.sessionTarget);
    return { bootstrapped: true };
  }

  async assemble(params) {
    let { messages } = params;
    try {
      messages = applyPlan(messages, await this.#plan(params));
    } catch (error) {
      this.runtime.logger.warn(`moon: the history was left as it is: ${error.message}`);
    }
    return { messages, estimatedTokens: messages.reduce((sum, message) => sum + estimateTokens(message), 0) };
  }

  async commitTurn(params) {
    if (isIncognito(params.sessionKey)) return { status: "committed" };
    const { sessionId, messages, isHeartbeat } = params;
    const turn = { ...this.#caller(params), session_id: sessionId, messages, heartbeat: isHeartbeat };
    try {
      const stored = await this.runtime.outbox.send("record", turn);
      return { status: stored?.recorded === 0 ? "duplicate" : "committed" };
    } catch (error) {
      this.runtime.logger.warn(`moon: the turn is left for a backfill: ${error.message}`);
      return { status: "committed" };
    }
  }

  async compact(params) {
    this.#planned = undefined;
    return compact(this.runtime, this.#caller(params), params);
  }

  async prepareSubagentSpawn({ parentSessionKey, childSessionKey }) {
    await this.runtime.delegate(parentSessionKey, childSessionKey);
  }

  async dispose() {
    if (this.#session) Object.assign(this.#session, { sender: undefined, assembled: false });
  }

  #caller({ sessionKey, sessionTarget }, sender) {
    const place = { sessionKey, agentId: sessionTarget?.agentId, workspaceDir: this.workspaceDir };
    return callerOf(this.runtime, place, sender);
  }

  /** The host may name the sender only after the first `assemble`; then the plan is made again. */
  #plan(params) {
    this.#session = this.runtime.session(params.sessionKey);
    this.#session.assembled = true;
    this.#prompt ??= params.prompt;
    const caller = this.#caller(params, this.#session.sender);
    if (this.#planned?.caller !== JSON.stringify(caller)) {
      const turn = {
        session_id: params.sessionId,
        query: this.#prompt,
        max_tokens: params.tokenBudget,
        ...outline(params.messages),
      };
      this.#planned = { caller: JSON.stringify(caller), plan: planTurn(this.runtime, caller, turn) };
    }
    return this.#planned.plan;
  }
}
