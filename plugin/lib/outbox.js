// Writes that must not be lost. What the engine does not take is held in memory, and sent in order once it
// is back. In case the gateway ends first, each also leaves a call in the home's spool, for the next engine.

import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RETRY_MS = 5_000;
const MOST_HELD = 500;
const INVALID_PARAMS = -32602;

export class Outbox {
  /** @type {{method: string, params: any}[]} */
  #held = [];
  #draining;
  #retry;
  #spooled = 0;
  #stopped = false;

  /** @param {import("./client.js").EngineClient} client */
  constructor(client, home, logger) {
    this.client = client;
    this.folder = join(home, "spool");
    this.logger = logger;
  }

  /** Resolves once the call is safe: to its data if the engine took it. Never rejects. */
  async send(method, params) {
    const delivery = this.#held.length === 0 && (await this.#deliver({ method, params }));
    if (delivery) return delivery.data;
    this.#spool(withoutWords(method, params));
    this.#held.push({ method, params });
    if (this.#held.length > MOST_HELD) this.#held.splice(1, 1); // the first may be on its way
    this.drain();
    return undefined;
  }

  /** Send what is held. Never rejects: whatever is left is tried again later. */
  drain() {
    clearTimeout(this.#retry);
    this.#draining ??= this.#sendHeld().finally(() => (this.#draining = undefined));
    return this.#draining;
  }

  start() {
    this.#stopped = false;
    this.drain();
  }

  stop() {
    this.#stopped = true;
    clearTimeout(this.#retry);
  }

  async #sendHeld() {
    while (this.#held.length > 0) {
      if (!(await this.#deliver(this.#held[0]))) {
        if (!this.#stopped) this.#retry = setTimeout(() => this.drain(), RETRY_MS).unref();
        return;
      }
      this.#held.shift();
    }
  }

  /** The engine's last word on a call, or undefined if it is worth sending again. */
  async #deliver({ method, params }) {
    try {
      const report = await this.client.report(method, params);
      for (const issue of report.issues) this.logger.warn(`moon: ${method}: ${issue}`);
      return report;
    } catch (error) {
      this.logger.warn(`moon: ${method} was not delivered: ${error.message}`);
      return error.code === INVALID_PARAMS ? {} : undefined;
    }
  }

  #spool(call) {
    const name = `${Date.now()}${String(this.#spooled++ % 1e6).padStart(6, "0")}-${process.pid}.json`;
    const draft = join(this.folder, `.${name}.moon-draft`);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(call), { mode: 0o600, flush: true });
      renameSync(draft, join(this.folder, name));
    } catch (error) {
      this.logger.warn(`moon: cannot spool ${call.method}: ${error.message}`);
    }
  }
}

/** Only the engine can redact a turn, so its words never go to disk from here. The host's history has them. */
function withoutWords(method, params) {
  if (method !== "record") return { method, params };
  return { method: "catch-up", params: { agent: params.agent, session_key: params.session_key } };
}
