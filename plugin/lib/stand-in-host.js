// Drives the plugin in OpenClaw's order of calls, without OpenClaw: for `engine verify` and for tests.

import { randomUUID } from "node:crypto";

import register from "../index.js";

export class StandInHost {
  warnings = [];
  hooks = {};
  #lastTimestamp = 0;

  /** `api` overrides parts of the host's plugin API. */
  constructor(pluginConfig, workspaceDir, api = {}) {
    this.workspaceDir = workspaceDir;
    register({
      registrationMode: "full",
      pluginConfig,
      logger: { info() {}, warn: (line) => this.warnings.push(line) },
      on: (name, hook, options) => (this.hooks[name] = Object.assign(hook, options)),
      registerAgentToolResultMiddleware: (middleware) => (this.middleware = middleware),
      registerCommand: (command) => (this.command = command),
      registerContextEngine: (_id, factory) => (this.newEngine = () => factory({ workspaceDir })),
      registerService: (service) => (this.service = service),
      registerTool: (factory) => (this.toolsFor = factory),
      ...api,
    });
  }

  newChat(name) {
    const { workspaceDir } = this;
    return { sessionKey: `agent:main:${name}`, sessionId: randomUUID(), workspaceDir, history: [] };
  }

  /** One turn of a chat. Resolves to the messages that the model would see before the prompt. */
  async turn(
    chat,
    prompt,
    { sender = { senderIsOwner: true }, reply = "Noted.", tokenBudget = 40_000 } = {},
  ) {
    const engine = this.newEngine();
    const said = { ...this.#message("user", prompt), __openclaw: sender };
    this.toolsFor({ ...chat, senderIsOwner: sender.senderIsOwner, requesterSenderId: sender.senderId });
    await engine.bootstrap(chat);
    const first = await engine.assemble({ ...chat, prompt, tokenBudget, messages: chat.history });
    const { messages } = await engine.assemble({ ...chat, prompt, tokenBudget, messages: first.messages });

    const turn = [said, this.#message("assistant", reply)];
    chat.history.push(...turn);
    await engine.commitTurn({ ...chat, messages: turn });
    await engine.dispose();
    return messages;
  }

  #message(role, content) {
    this.#lastTimestamp = Math.max(Date.now(), this.#lastTimestamp + 1);
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    return { role, content: blocks, timestamp: this.#lastTimestamp };
  }
}
