import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { HostModel } from "../../plugin/lib/host-model.js";
import { injectedChars } from "../../plugin/lib/host-settings.js";
import { packetsIn, TestHost } from "./support.mjs";

const TWO_AGENTS = { agents: { entries: { main: {}, Kid: { contextInjection: "never" } } } };

function modelOn(hostConfig) {
  const complete = async ({ agentId }) => ({ text: agentId ?? "the system agent", stopReason: "length" });
  return new HostModel({ hostConfig, api: { runtime: { llm: { complete } } } });
}

test("a completion goes to the model of the agent whose text it is, or nowhere", async () => {
  const reply = await modelOn(TWO_AGENTS).complete({ agent: "kid" });
  assert.deepEqual(reply, { text: "kid", stop_reason: "length" });
  assert.equal((await modelOn({}).complete({ agent: "main" })).text, "the system agent");
  await assert.rejects(modelOn({}).complete({ agent: "kid" }), { code: "UNKNOWN_AGENT" });
});

test("a model bound to a session serves that agent only, and only meanwhile", async () => {
  const model = modelOn(TWO_AGENTS);
  const ask = async (agent) => (await model.complete({ agent })).text;
  const bound = { complete: async () => ({ text: "bound" }) };
  const meanwhile = await model.boundTo("kid", bound, async () => [await ask("kid"), await ask("main")]);
  assert.deepEqual([...meanwhile, await ask("kid")], ["bound", "main", "kid"]);
});

test("an agent's own injection settings beat the defaults", () => {
  const config = { agents: { ...TWO_AGENTS.agents, defaults: { bootstrapMaxChars: 900 } } };
  assert.equal(injectedChars(config, { sessionKey: "agent:main:main" }), 900);
  assert.equal(injectedChars(config, { sessionKey: "agent:kid:main" }), 0);
});

test("on the Codex harness", async (t) => {
  const host = new TestHost(t);
  writeFileSync(join(host.workspaceDir, "MEMORY.md"), "- The canoe is stored at the boathouse\n");
  const chat = host.newChat("main");
  const runtimeSettings = { executionHost: { id: "codex-app-server" } };
  const owner = { senderId: "7", senderIsOwner: true };

  /** In that harness's order: tools, one `assemble`, then the prompt hook. */
  async function turn(prompt, sender = owner) {
    const engine = host.newEngine();
    host.toolsFor({ ...chat, senderIsOwner: sender.senderIsOwner, requesterSenderId: sender.senderId });
    const assembled = await engine.assemble({ ...chat, prompt, runtimeSettings, messages: chat.history });
    const built = await host.hooks.before_prompt_build({ prompt }, { ...chat, senderId: sender.senderId });
    const messages = [
      { role: "user", content: prompt, timestamp: Date.now(), __openclaw: sender },
      { role: "assistant", content: "Noted.", timestamp: Date.now() + 1 },
    ];
    chat.history.push(...messages);
    await engine.commitTurn({ ...chat, messages });
    await engine.dispose();
    return { ...assembled.contextProjection, packet: built?.prependContext, messages: assembled.messages };
  }

  let last = await turn("Where is my canoe stored?");
  await t.test("the packet goes with the prompt alone, and has what MEMORY.md says", () => {
    assert.equal(last.mode, "thread_bootstrap");
    assert.match(last.packet, /boathouse/);
    assert.deepEqual(packetsIn(last.messages), []);
  });

  await t.test("ordinary turns keep the thread", async () => {
    assert.equal((await turn("My locker is number 4817.")).epoch, last.epoch);
    assert.equal((await turn("Thanks")).epoch, last.epoch);
  });

  const changes = {
    "an erasure": () => host.useTool(chat, "memory_forget", { query: "4817", yes: true }),
    "a guest's turn": () => turn("Hello", { senderId: "8", senderIsOwner: false }),
    "a reset": () => host.hooks.before_reset({}, Object.assign(chat, { history: [] })),
  };
  for (const [name, change] of Object.entries(changes)) {
    await t.test(`${name} starts a new one`, async () => {
      await change();
      const { epoch } = last;
      last = await turn("Thanks");
      assert.notEqual(last.epoch, epoch);
    });
  }

  await t.test("the host is told to wait for the packet as long as we do", () => {
    assert.ok(host.hooks.before_prompt_build.timeoutMs > 30_000 + 10_000);
  });
});

test("/memory takes the host's word for who the owner is, however the list spells them", async (t) => {
  const host = new TestHost(t, {}, { config: { commands: { ownerAllowFrom: ["tg:@Ada"] } } });
  const sender = { ...host.newChat("main"), channel: "telegram", senderId: "7", senderIsOwner: true };
  assert.ok(host.command.requiredScopes.length > 0); // without one, the host gives no verdict
  assert.equal((await host.command.handler({ ...sender, args: "list" })).text, "No facts are saved yet.");
});

test("/memory stays usable on a host that names no owner", (t) => {
  const host = new TestHost(t, {}, { config: { commands: { ownerAllowFrom: ["*"] } } });
  assert.equal(host.command.requiredScopes, undefined);
});
