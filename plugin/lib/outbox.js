// Writes that must not be lost. What the engine does not take waits in an owner-only spool,
// one file a call, and is sent in order and deleted as soon as the engine is back.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RETRY_MS = 5_000;
const INVALID_PARAMS = -32602;

export class Outbox {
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

  /** Resolves once the call is on disk: to its data if the engine took it. Never rejects. */
  async send(method, params) {
    try {
      const delivery = this.#files().length === 0 && (await this.#deliver({ method, params }));
      if (delivery) return delivery.data;
      this.#spool({ method, params });
      this.drain();
    } catch (error) {
      this.logger.warn(`moon: cannot spool ${method}, which is left for a backfill: ${error.message}`);
    }
    return undefined;
  }

  /** Send what is spooled. Never rejects: whatever is left is tried again later. */
  drain() {
    clearTimeout(this.#retry);
    this.#draining ??= this.#sendSpooled()
      .catch((error) => this.logger.warn(`moon: cannot read the spool: ${error.message}`))
      .finally(() => (this.#draining = undefined));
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

  async #sendSpooled() {
    for (let file; (file = this.#files()[0]);) {
      const call = this.#read(file);
      if (call && !(await this.#deliver(call))) {
        if (!this.#stopped) this.#retry = setTimeout(() => this.drain(), RETRY_MS).unref();
        return;
      }
      rmSync(file, { force: true });
    }
  }

  /** A file that is damaged, or that another process has just delivered, must not hold up the rest. */
  #read(file) {
    try {
      return JSON.parse(readFileSync(file, "utf8"));
    } catch (error) {
      if (error.code !== "ENOENT") this.logger.warn(`moon: ${file} is unreadable and is left for a backfill`);
      return undefined;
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
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const count = String(this.#spooled++).padStart(8, "0");
    const file = join(this.folder, `${Date.now()}-${process.pid}-${count}`);
    writeFileSync(`${file}.tmp`, JSON.stringify(call), { mode: 0o600, flush: true });
    renameSync(`${file}.tmp`, `${file}.json`);
  }

  #files() {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .filter((name) => name.endsWith(".json"))
      .sort()
      .map((name) => join(this.folder, name));
  }
}
