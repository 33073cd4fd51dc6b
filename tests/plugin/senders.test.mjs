import assert from "node:assert/strict";
import { test } from "node:test";

import { packetsIn, TestHost } from "./support.mjs";

const QUESTION = "Where is the spare key hidden?";

test("who is asking", async (t) => {
  const host = new TestHost(t);
  await host.turn(host.newChat("first"), "The spare key is hidden under the gnome.");

  /** A turn in which no tool factory runs, so that only hooks tell who it is for. */
  async function packetsWhen(runEvent, context = {}, chat = host.newChat("main")) {
    const engine = host.newEngine();
    await host.hooks.before_agent_reply({}, { ...chat, ...context });
    const first = await engine.assemble({ ...chat, prompt: QUESTION, messages: [] });
    assert.equal(
      await host.hooks.before_prompt_build({ prompt: QUESTION }, { ...chat, ...context }),
      undefined,
    );
    await host.hooks.before_agent_run(runEvent, { ...chat, ...context });
    const second = await engine.assemble({ ...chat, prompt: QUESTION, messages: first.messages });
    await engine.dispose();
    return packetsIn(second.messages);
  }

  await t.test("on the main session, only the host's own turn may be nobody's and still the owner's", async () => {
    const byHost = { inputProvenance: { kind: "internal_system" } };
    assert.equal((await packetsWhen({ senderIsOwner: false }, byHost)).length, 1);
    assert.deepEqual(await packetsWhen({ senderIsOwner: false }), []);
  });

  await t.test("a sender named only after the first assemble still decides the packet", async () => {
    assert.equal((await packetsWhen({ senderId: "7", senderIsOwner: true })).length, 1);
    assert.deepEqual(await packetsWhen({ senderId: "8", senderIsOwner: false }), []);
  });

  await t.test("a heartbeat gets no packet, whatever its prompt", async () => {
    assert.deepEqual(await packetsWhen({ senderIsOwner: false }, { trigger: "heartbeat" }), []);
  });

  await t.test("a guest's subagent, and the turn that announces its result, stay the guest's", async () => {
    const [parent, child] = [host.newChat("main"), host.newChat("subagent:1")];
    await host.hooks.before_agent_run({ senderId: "8", senderIsOwner: false }, parent);
    await host
      .newEngine()
      .prepareSubagentSpawn({ parentSessionKey: parent.sessionKey, childSessionKey: child.sessionKey });
    assert.deepEqual(await packetsWhen({ senderIsOwner: false }, {}, child), []);
    const inputProvenance = { kind: "inter_session", sourceSessionKey: child.sessionKey };
    assert.deepEqual(await packetsWhen({ senderIsOwner: false }, { inputProvenance }), []);
  });

  await t.test("on a CLI backend the sender is looked up in the host's list of owners", async () => {
    const ask = (senderId) =>
      host.hooks.before_prompt_build(
        { prompt: QUESTION },
        { ...host.newChat("main"), senderId, channel: "telegram" },
      );
    assert.match((await ask("7")).prependContext, /gnome/);
    assert.equal(await ask("8"), undefined);
  });
});
