// OpenClaw's context engine. The host builds one for each turn or compaction.
// No method may throw: the host would put its legacy engine in our place.

import { setTimeout as sleep } from "node:timers/promises";

import { callerOf, isIncognito } from "./caller.js";
import { compact } from "./compaction.js";
import { injectedChars } from "./host-settings.js";
import { keepsOwnThread, projectionOf, withoutNewPacket } from "./native-thread.js";
import { planTurn } from "./planning.js";
import { backfill, writeSummary } from "./transcript.js";
import { applyPlan, estimateTokens, outline } from "./window.js";

/** How long a session's first turn lets its earlier history be recorded before it goes ahead. */
const FIRST_BACKFILL_MS = 1_000;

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

  /** @type {import("./runtime.js").Session | undefined} set once this instance serves a turn */
  #session;
  /** The user's words. After an overflow the host's `prompt` only says to continue. */
  #prompt;
  /** One plan serves every model request of the turn. */
  #planned;
  #committed = false;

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
    this.#session = this.runtime.session(params.sessionKey);
    // A rewind gives the chat a new session id, and its first turn must not be served what was rewound.
    const isKnown = this.#session.cursorOf === params.sessionTarget?.sessionId;
    const patienceMs = isKnown ? 0 : FIRST_BACKFILL_MS;
    this.runtime.outbox.drain();
    await Promise.race([
      backfill(this.runtime, this.#caller(params), params.sessionTarget),
      sleep(patienceMs),
    ]);
    return { bootstrapped: true };
  }

  async assemble(params) {
    let { messages } = params;
    let contextProjection;
    try {
      let plan = await this.#plan(params);
      if (keepsOwnThread(params)) {
        this.#session.turn.threadPlan = () => this.#plan(params);
        contextProjection = projectionOf(plan, params.sessionId, this.#session.resetAt);
        plan = withoutNewPacket(plan);
      }
      messages = applyPlan(messages, plan);
    } catch (error) {
      this.runtime.logger.warn(`moon: the history was left as it is: ${error.message}`);
    }
    const estimatedTokens = messages.reduce((sum, message) => sum + estimateTokens(message), 0);
    return { messages, estimatedTokens, contextProjection };
  }

  async commitTurn(params) {
    if (isIncognito(params.sessionKey)) return { status: "committed" };
    this.#committed = true;
    const { sessionId, messages, isHeartbeat } = params;
    const turn = { ...this.#caller(params), session_id: sessionId, messages, heartbeat: isHeartbeat };
    const stored = await this.runtime.outbox.send("record", turn);
    return { status: stored?.recorded === 0 ? "duplicate" : "committed" };
  }

  /** The host calls this before a turn too; the work is for after one. */
  async maintain(params) {
    const { client, config, logger } = this.runtime;
    if (this.#committed) {
      const plan = await this.#planned?.plan;
      if (plan?.summarised_through) await writeSummary(logger, params.sessionTarget, plan);
      const sync = { ...this.#caller(params), query: "", sync_only: true };
      if (config.syncAfterTurn) client.ask("context-engine", sync, config.contextEngineTimeoutMs);
    }
    return { changed: false, bytesFreed: 0, rewrittenEntries: 0 };
  }

  async compact(params) {
    this.#planned = undefined;
    const { sender } = this.runtime.session(params.sessionKey).turn;
    return compact(this.runtime, this.#caller(params, sender), params);
  }

  async prepareSubagentSpawn({ parentSessionKey, childSessionKey }) {
    await this.runtime.delegate(parentSessionKey, childSessionKey);
  }

  /** The sender stays: the next turn may have named its own already, and no sender means the owner. */
  async dispose() {
    if (this.#session) this.#session.turn = { sender: this.#session.turn.sender };
  }

  #caller({ sessionKey, sessionTarget }, sender) {
    const place = { sessionKey, agentId: sessionTarget?.agentId, workspaceDir: this.workspaceDir };
    return callerOf(this.runtime, place, sender);
  }

  /** The host may name the sender only after the first `assemble`; then the plan is made again. */
  #plan(params) {
    this.#session = this.runtime.session(params.sessionKey);
    const { turn } = this.#session;
    turn.assembled = true;
    this.#prompt ??= turn.heartbeat ? "" : params.prompt;
    const caller = this.#caller(params, turn.sender);
    if (this.#planned?.caller !== JSON.stringify(caller)) {
      // Only the first budget allows for the system prompt and the tools.
      const budget = this.#planned?.budget ?? params.tokenBudget;
      const request = { session_id: params.sessionId, query: this.#prompt, max_tokens: budget };
      const injected = keepsOwnThread(params) ? 0 : injectedChars(this.runtime.hostConfig, params);
      const plan = planTurn(this.runtime, caller, { ...request, ...outline(params.messages) }, injected);
      this.#planned = { caller: JSON.stringify(caller), budget, plan };
    }
    return this.#planned.plan;
  }
}
