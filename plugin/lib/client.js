// Calls to the engine: started when first needed, replaced when it dies or hangs.

import { Connection } from "./connection.js";

/** Added to a deadline while Python is still starting, so that the first turn has its memory. */
export const STARTUP_GRACE_MS = 10_000;
/** An engine that lets calls time out for this long, without a word, is hung rather than busy. */
const HUNG_AFTER_MS = 30_000;

export class EngineClient {
  /** @type {Connection | undefined} */
  #connection;
  #startedAt = 0;
  #unansweredSince;

  /** @param {import("./config.js").Config} config */
  constructor(config, handlers, logger) {
    this.config = config;
    this.handlers = handlers;
    this.logger = logger;
  }

  connect() {
    if (!this.#connection?.alive) {
      this.#connection = new Connection(this.config, this.handlers, this.logger);
      this.#startedAt = Date.now();
      this.#unansweredSince = undefined;
    }
    return this.#connection;
  }

  /**
   * Run a command. Rejects when the engine gives no report in time.
   * @returns {Promise<import("./connection.js").Report>}
   */
  async report(method, params, timeoutMs = this.config.turnTimeoutMs) {
    const connection = this.connect();
    const askedAt = Date.now();
    const grace = connection.heardAt ? 0 : Math.max(0, this.#startedAt + STARTUP_GRACE_MS - askedAt);
    try {
      return await connection.request(method, params, timeoutMs + grace);
    } catch (error) {
      if (connection.alive) this.#killIfHung(connection, askedAt);
      throw error;
    }
  }

  /** The data of a command that succeeded. Anything else is logged and gives undefined. */
  async ask(method, params, timeoutMs) {
    try {
      const report = await this.report(method, params, timeoutMs);
      if (report.ok) return report.data;
      this.logger.warn(`moon: ${method} failed: ${report.issues.join("; ")}`);
    } catch (error) {
      this.logger.warn(`moon: ${method} failed: ${error.message}`);
    }
    return undefined;
  }

  async close() {
    await this.#connection?.close();
  }

  #killIfHung(connection, askedAt) {
    if (connection.heardAt >= askedAt) return;
    if (!this.#unansweredSince || connection.heardAt >= this.#unansweredSince) {
      this.#unansweredSince = askedAt;
    }
    if (Date.now() - this.#unansweredSince > HUNG_AFTER_MS) connection.kill();
  }
}
