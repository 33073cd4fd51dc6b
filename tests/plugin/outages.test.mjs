import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";

import { eventually, GUEST, packetsIn, TestHost } from "./support.mjs";

test("turns leave no words in the spool, and arrive as soon as the engine is back", async (t) => {
  const host = new TestHost(t);
  host.takeEngineDown();
  const chat = host.newChat("main");
  await host.turn(chat, "The wifi router hides behind the piano.");
  await host.turn(chat, "The modem hides behind the sofa.");
  assert.deepEqual(
    [dirname(host.spooled[0]), ...host.spooled].map((path) => statSync(path).mode & 0o777),
    [0o700, 0o600, 0o600],
  );
  assert.doesNotMatch(host.spooled.map((path) => readFileSync(path, "utf8")).join(), /piano|sofa/);
  writeFileSync(`${dirname(host.spooled[0])}/0-damaged.json`, '{"method": "rec');

  host.letEngineStart();
  await eventually(() => host.spooled.length === 0 && host.engine("recall", "modem").hits.length > 0);
  const seen = await host.turn(host.newChat("other"), "Where do the wifi router and the modem hide?");
  assert.match(packetsIn(seen)[0], /piano[^]*sofa/);
});

test("an incognito turn is never spooled", async (t) => {
  const host = new TestHost(t);
  host.takeEngineDown();
  await host.turn(host.newChat("dashboard:incognito-1"), "A secret.");
  assert.deepEqual(host.spooled, []);
});

test("a stalled engine costs a turn its new packet, not its reply or its earlier packets", async (t) => {
  const host = new TestHost(t, { turnTimeoutMs: 2_000 });
  await host.turn(host.newChat("first"), "The canoe is stored at the boathouse.");
  const chat = host.newChat("main");
  const before = packetsIn(await host.turn(chat, "Where is the canoe stored?"));
  assert.equal(before.length, 1);

  host.signalEngine("SIGSTOP");
  const during = await host.turn(chat, "And the paddles?");
  const asGuest = await host.turn(chat, "Where is the canoe stored?", { sender: GUEST });
  host.signalEngine("SIGCONT");
  assert.deepEqual(packetsIn(during), before);
  assert.deepEqual(packetsIn(asGuest), []);
  assert.match(host.warnings.join(), /no answer within/);
});

for (const recoverLastPacket of [false, true]) {
  test(`with the engine down and recoverLastPacket ${recoverLastPacket}, a CLI backend`, async (t) => {
    const host = new TestHost(t, { recoverLastPacket });
    await host.turn(host.newChat("first"), "The canoe is stored at the boathouse.");
    const chat = host.newChat("main");
    const ask = () => host.hooks.before_prompt_build({ prompt: "Where is the canoe stored?" }, chat);
    const served = await ask();
    assert.match(served.prependContext, /boathouse/);

    host.takeEngineDown();
    assert.deepEqual(await ask(), recoverLastPacket ? served : undefined);
  });
}

test("with the engine down, a tool result stays whole and a compaction fails quietly", async (t) => {
  const host = new TestHost(t, { fallbackMode: "disabled" });
  host.takeEngineDown();
  const chat = host.newChat("main");
  const result = { content: [{ type: "text", text: "x".repeat(90_000) }] };
  assert.equal(await host.middleware({ toolName: "read", toolCallId: "c1", result }, chat), undefined);
  assert.equal((await host.newEngine().compact(chat)).ok, false);
});
