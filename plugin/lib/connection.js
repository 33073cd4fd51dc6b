// One `engine serve` process, and JSON-RPC over its stdio in both directions.

import { spawn } from "node:child_process";

/** @typedef {{command: string, ok: boolean, details: string[], issues: string[], data: any}} Report */

const INTERNAL_ERROR = -32603;
const CLOSE_MS = 5_000;

export class Connection {
  alive = true;
  /** When the engine last wrote anything; undefined while it is still starting. */
  heardAt;
  #child;
  #exited;
  #handlers;
  #waiting = new Map();
  #nextId = 1;
  #partialLine = "";

  /**
   * @param {import("./config.js").Config} config
   * @param {Record<string, (params: any) => Promise<any>>} handlers the requests the engine may send
   */
  constructor({ command: [program, ...args], home, workspace }, handlers, logger) {
    this.#handlers = handlers;
    this.logger = logger;
    const env = { ...process.env, MOON_HOME: home };
    if (workspace) env.OPENCLAW_WORKSPACE = workspace;
    const child = spawn(program, [...args, "serve", "--maintain"], { env, windowsHide: true });
    this.#child = child;
    this.#exited = new Promise((resolve) => child.on("close", resolve));
    child.on("error", (error) => this.#end(`cannot run ${program}: ${error.message}`));
    child.on("close", (code, signal) => this.#end(`the engine exited (${signal ?? code})`));
    child.stdin.on("error", (error) => this.#end(`the engine stopped reading: ${error.message}`));
    child.stdout.setEncoding("utf8").on("data", (chunk) => this.#read(chunk));
    child.stderr.setEncoding("utf8").on("data", (text) => logger.warn(`moon: ${text.trimEnd()}`));
    // A one-shot host must be able to exit. A call in flight holds it up through its timer.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref();
  }

  /** @returns {Promise<Report>} */
  request(method, params, timeoutMs) {
    const id = this.#nextId++;
    const { promise, resolve, reject } = Promise.withResolvers();
    const timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    this.#waiting.set(id, { resolve, reject });
    this.#write({ id, method, params });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(id);
    });
  }

  /** Let the engine finish what it has begun. Resolves when it has gone. */
  async close() {
    this.alive = false;
    this.#child.stdin.end();
    const overdue = setTimeout(() => this.kill(), CLOSE_MS);
    await this.#exited;
    clearTimeout(overdue);
  }

  kill() {
    this.#end("the engine stopped answering");
    this.#child.kill("SIGKILL");
  }

  #write(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #read(chunk) {
    this.heardAt = Date.now();
    const lines = chunk.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop();
    for (const line of lines) {
      try {
        this.#receive(JSON.parse(line));
      } catch {
        this.logger.warn("moon: the engine wrote a line that is not JSON-RPC");
      }
    }
  }

  #receive({ id, method, params, result, error }) {
    if (method) this.#answer(id, method, params);
    else if (error)
      this.#waiting.get(id)?.reject(Object.assign(new Error(error.message), { code: error.code }));
    else this.#waiting.get(id)?.resolve(result);
  }

  async #answer(id, method, params) {
    try {
      this.#write({ id, result: await this.#handlers[method](params) });
    } catch (error) {
      // A provider's message may quote the request or a key, so only its kind is passed on.
      const kind = String(error.code ?? error.status ?? error.name);
      const message = `the host could not ${method} (${kind})`;
      this.#write({ id, error: { code: INTERNAL_ERROR, message, data: { code: kind } } });
    }
  }

  #end(reason) {
    this.alive = false;
    for (const { reject } of this.#waiting.values()) reject(new Error(reason));
  }
}
