import assert from "node:assert/strict";
import { test } from "node:test";

import { applyPlan, estimateTokens, outline } from "../../plugin/lib/window.js";

const text = (text) => ({ type: "text", text });
const thinking = { type: "thinking", thinking: "hmm", thinkingSignature: "signed" };
const call = { type: "toolCall", id: "c1", name: "read", arguments: { path: "diary.txt" } };

const HISTORY = [
  { role: "compactionSummary", summary: "the host's", timestamp: 0 },
  { role: "user", content: "one", timestamp: 1 },
  { role: "assistant", content: [thinking, text("two")], timestamp: 2 },
  { role: "user", content: "three", timestamp: 3 },
  { role: "assistant", content: [thinking, call], timestamp: 4 },
  {
    role: "toolResult",
    toolCallId: "c1",
    content: [text("five")],
    details: { content: "five" },
    timestamp: 5,
  },
  { role: "assistant", content: [thinking, text("six")], timestamp: 6 },
];
const NOTHING = {
  summary: null,
  summarised_through: null,
  packets: [],
  masked: [],
  thinking_stripped_through: null,
};
const EVERYTHING = {
  summary: "ours",
  summarised_through: "assistant@2",
  packets: [
    { text: "first", after: null },
    { text: "orphan", after: "assistant@2" },
    { text: "last", after: "assistant@6" },
  ],
  masked: ["assistant@4", "toolResult@5"],
  thinking_stripped_through: "toolResult@5",
};

test("an empty plan leaves the host's messages as they are", () => {
  assert.deepEqual(applyPlan(HISTORY, NOTHING), HISTORY);
});

test("the summary replaces the host's own and what it covers, and packets follow their anchors", () => {
  const window = applyPlan(HISTORY, EVERYTHING);
  assert.deepEqual(
    window.map(({ role, summary, content }) => summary ?? (role === "custom" ? content : role)),
    ["ours", "first", "user", "assistant", "toolResult", "assistant", "last"],
  );
});

test("a plan applied to its own output changes nothing", () => {
  const once = applyPlan(HISTORY, EVERYTHING);
  assert.deepEqual(applyPlan(once, EVERYTHING), once);
});

test("a masked message loses its words but keeps its tool call", () => {
  const window = applyPlan(HISTORY, EVERYTHING);
  assert.doesNotMatch(JSON.stringify(window), /diary|five/);
  assert.deepEqual(window[3].content.at(-1), { ...call, arguments: {} });
  assert.equal(window[4].toolCallId, "c1");
});

test("thinking is stripped only as far as the plan says", () => {
  const window = applyPlan(HISTORY, { ...NOTHING, thinking_stripped_through: "assistant@4" });
  assert.deepEqual([window[2].content, window[4].content], [[text("two")], [call]]);
  assert.deepEqual(window[6], HISTORY[6]);
});

test("the outline leaves out our own packets", () => {
  const window = applyPlan(HISTORY, { ...NOTHING, packets: EVERYTHING.packets });
  assert.deepEqual(outline(window), outline(HISTORY));
});

test("an image counts as an image, not as its base64", () => {
  assert.ok(estimateTokens({ content: [{ type: "image", data: "A".repeat(4_000_000) }] }) < 2_000);
});
