import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { readConfig } from "../../plugin/lib/config.js";
import { packetsIn, TestHost } from "./support.mjs";

test("a limit that is not a positive number means the default, and an unknown key is named", () => {
  const warnings = [];
  const given = { turnTimeoutMs: -1, maxLessonChars: 0, workspace: "~/notes", moonPath: "/old" };
  const config = readConfig(given, { warn: (line) => warnings.push(line) });
  assert.deepEqual([config.turnTimeoutMs, config.maxLessonChars], [5000, undefined]);
  assert.equal(config.workspace, join(homedir(), "notes"));
  assert.match(warnings.join(), /moonPath/);
});

async function packetWithStateAndLessons(t, settings) {
  const host = new TestHost(t, settings);
  const lessons = ["Back up before an upgrade", "Never deploy on a Friday"];
  const lines = lessons.map((lesson) => `- [2026-03-04][critical][ops] ${lesson}\n`);
  writeFileSync(join(host.workspaceDir, "LESSONS.md"), lines.join(""));
  writeFileSync(
    join(host.workspaceDir, "SESSION-STATE.md"),
    `## Current Focus\n- Ship ${"version two ".repeat(40)}\n`,
  );
  return packetsIn(await host.turn(host.newChat("main"), "What should I work on next?")).join();
}

test("the bridge's limits shape the packet", async (t) => {
  const packet = await packetWithStateAndLessons(t, { maxSessionStateChars: 120, maxHighRiskLessons: 1 });
  assert.match(packet, /Ship version two[^]*\[truncated\]/);
  assert.equal(packet.match(/Back up before|Never deploy/g).length, 1);
});

test("the bridge's switches leave state and lessons out", async (t) => {
  assert.equal(
    await packetWithStateAndLessons(t, { injectSessionState: false, injectHighRiskLessons: false }),
    "",
  );
});

test("a tool's own limit beats the general one", async (t) => {
  const host = new TestHost(t, { maxChars: 50_000, tools: { exec: { maxChars: 2_000 } } });
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const result = { content: [image, { type: "text", text: "line of output\n".repeat(1_000) }] };
  const trim = (toolName) =>
    host.middleware({ toolName, toolCallId: toolName, result }, host.newChat("main"));
  const { content } = (await trim("exec")).result;
  assert.deepEqual(content[0], image);
  assert.ok(content[1].text.length <= 2_000);
  assert.equal(await trim("browser"), undefined);
});

test("the gated curator borrows the host's model, and its failure leaves the local packet", async (t) => {
  const asked = [];
  const complete = async (request) => {
    asked.push(request);
    throw new Error("401: the key sk-private is wrong");
  };
  const settings = { assemblySubagentMode: "gated", contextPacketMaxTokens: 10 };
  const host = new TestHost(t, settings, { runtime: { llm: { complete } } });
  await host.turn(host.newChat("first"), "The canoe is stored at the boathouse.");
  const seen = await host.turn(host.newChat("main"), "Where is the canoe stored?");
  assert.match(asked[0].messages[0].content, /boathouse/);
  assert.match(packetsIn(seen)[0], /boathouse/);
  assert.doesNotMatch(host.warnings.join(), /sk-private/);
});
