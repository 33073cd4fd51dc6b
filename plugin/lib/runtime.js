// What outlives a turn: the engine process, the outbox, and a little about each recent session.

import { AsyncLocalStorage } from "node:async_hooks";

import { callerOf, isIncognito } from "./caller.js";
import { EngineClient } from "./client.js";
import { readConfig } from "./config.js";
import { HostModel } from "./host-model.js";
import { Outbox } from "./outbox.js";

const MAX_SESSIONS = 500;

/**
 * @typedef {object} Turn what hooks and tools have learnt of the running turn
 * @property {import("./caller.js").Sender} [sender]
 * @property {boolean} [heartbeat]
 * @property {boolean} [assembled] whether `assemble` has served it
 * @property {() => Promise<import("./window.js").Plan>} [threadPlan] its plan, where the packet goes with the prompt
 *
 * @typedef {object} Session
 * @property {Turn} turn
 * @property {import("./caller.js").Sender} [startedBy] for a subagent, whose turn started it
 * @property {{sessionId: string, asker: string, plan: import("./window.js").Plan}} [last]
 * @property {{senderId?: string, senderIsOwner?: boolean}} [written] who wrote the latest user message
 * @property {number} [resetAt] when its last /new came
 * @property {string} [cursor] how far the host's transcript has been recorded
 * @property {string} [cursorOf] the session id whose transcript that is
 * @property {Promise<void>} [backfilling]
 */

export class Runtime {
  /** @type {Map<string, Session>} least recently used first */
  #sessions = new Map();

  constructor(api) {
    this.api = api;
    this.logger = api.logger;
    this.config = readConfig(api.pluginConfig ?? {}, api.logger);
    this.model = new HostModel(this);
    // The host refuses a completion asked for in the context of a turn that a reload has since retired.
    const complete = AsyncLocalStorage.bind((params) => this.model.complete(params));
    this.client = new EngineClient(this.config, { complete }, api.logger);
    this.outbox = new Outbox(this.client, this.config.home, api.logger);
  }

  get hostConfig() {
    return this.api.runtime?.config?.current?.() ?? this.api.config ?? {};
  }

  /** @returns {Session} */
  session(sessionKey) {
    const session = this.#sessions.get(sessionKey) ?? { turn: {} };
    this.#sessions.delete(sessionKey);
    this.#sessions.set(sessionKey, session);
    if (this.#sessions.size > MAX_SESSIONS) this.#sessions.delete(this.#sessions.keys().next().value);
    return session;
  }

  /** After an erasure, no earlier plan may stand in for a new one. */
  dropPlans() {
    for (const session of this.#sessions.values()) session.last = undefined;
  }

  start() {
    this.client.connect();
    this.outbox.start();
  }

  async stop() {
    this.outbox.stop();
    await this.client.close();
  }

  /** Give a subagent the audience of whoever started its parent's running turn. */
  async delegate(sessionKey, childKey) {
    const child = this.session(childKey);
    if (child.startedBy || isIncognito(sessionKey) || isIncognito(childKey)) return;
    child.startedBy = this.session(sessionKey).turn.sender ?? {};
    await this.outbox.send("delegate", {
      ...callerOf(this, { sessionKey }, child.startedBy),
      child_key: childKey,
    });
  }

  /** The turn that announces a subagent's result has no sender: it is the turn of whoever started it. */
  originator({ inputProvenance }) {
    return this.#sessions.get(inputProvenance?.sourceSessionKey)?.startedBy;
  }
}

/** The host evaluates this module several times in one process; all copies share one engine. */
export function sharedRuntime(api) {
  const runtimes = (globalThis[Symbol.for("moon.runtimes")] ??= new Map());
  const settings = JSON.stringify(api.pluginConfig ?? {});
  // A full registration is a start or a reload, which brings new code and a new `api`.
  if (api.registrationMode === "full" || !runtimes.has(settings)) {
    runtimes.get(settings)?.stop();
    runtimes.set(settings, new Runtime(api));
  }
  return runtimes.get(settings);
}
