// Lends the engine the model of the agent whose text it is, and never another agent's.

import { agentsOf } from "./host-settings.js";

export class HostModel {
  /** @type {Map<string, {complete: Function}>} by agent, while the host has it compact a session */
  #sessionBound = new Map();

  /** @param {import("./runtime.js").Runtime} runtime */
  constructor(runtime) {
    this.runtime = runtime;
  }

  /** Run `work` with the model that the host has bound to a session, which needs no permission. */
  async boundTo(agent, llm, work) {
    if (llm) this.#sessionBound.set(agent, llm);
    try {
      return await work();
    } finally {
      if (this.#sessionBound.get(agent) === llm) this.#sessionBound.delete(agent);
    }
  }

  async complete({ agent, system, prompt, max_tokens: maxTokens, model }) {
    const request = {
      messages: [{ role: "user", content: prompt }],
      systemPrompt: system,
      maxTokens,
      model: model ?? undefined,
      purpose: "moon.memory",
    };
    const { text, stopReason } = await (this.#sessionBound.get(agent)?.complete(request) ??
      this.runtime.api.runtime.llm.complete({ ...request, agentId: this.#agentId(agent) }));
    return { text, stop_reason: stopReason };
  }

  /** Naming an agent needs `llm.allowAgentIdOverride`. Naming none is safe only where there is no other. */
  #agentId(agent) {
    const agents = agentsOf(this.runtime.hostConfig);
    if (!agents.has(agent)) throw Object.assign(new Error("no such agent"), { code: "UNKNOWN_AGENT" });
    return agents.size > 1 ? agent : undefined;
  }
}
