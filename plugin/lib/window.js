// The live window: the host's messages, with the engine's plan applied to them.

const PACKET = "moon.packet";
const FORGOTTEN = "[forgotten]";
/** The rule of `window_tokens` in engine/text/tokens.py. A test keeps the two equal. */
const BYTES_PER_TOKEN = 3.5;
const IMAGE_TOKENS = 1_500;

/**
 * Messages have no ids, so the plan names them by key: `role@timestamp`.
 * @typedef {object} Plan
 * @property {string} packet this turn's packet, or ""
 * @property {string | null} summary heads the window; null keeps the host's own, and "" removes that
 * @property {string | null} summarised_through the last message that the summary replaces
 * @property {{text: string, after: string | null}[]} packets oldest first; null is the window's start
 * @property {string[]} masked forgotten messages
 * @property {string | null} thinking_stripped_through
 * @property {object} [compaction] what the engine did about the window's size
 */

function keyOf({ role, timestamp }) {
  return `${role}@${timestamp}`;
}

export function estimateTokens({ content, summary }) {
  if (!Array.isArray(content)) return textTokens(content ?? summary ?? "");
  const tokens = content.map((block) =>
    block.type === "image" ? IMAGE_TOKENS : textTokens(block.text ?? block.thinking ?? JSON.stringify(block)),
  );
  return tokens.reduce((sum, count) => sum + count, 0);
}

function textTokens(text) {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** The conversation proper: without our packets, and without the summary at its head. */
function conversation(messages) {
  return messages.filter(({ role, customType }) => customType !== PACKET && role !== "compactionSummary");
}

function summaryIn(messages) {
  return messages.find(({ role }) => role === "compactionSummary");
}

/** What the engine needs to know of the window. The text itself it already has. */
export function outline(messages) {
  return {
    window: conversation(messages).map((message) => ({
      role: message.role,
      timestamp: message.timestamp,
      tokens: estimateTokens(message),
    })),
    replayed_summary: summaryIn(messages)?.summary,
  };
}

/**
 * Applying a plan to its own output changes nothing, which matters: the host feeds it back.
 * @param {Plan} plan
 */
export function applyPlan(messages, plan) {
  const history = conversation(messages);
  const kept = history.slice(history.map(keyOf).lastIndexOf(plan.summarised_through) + 1);
  const summary = plan.summary === null ? summaryIn(messages) : summaryMessage(plan.summary, kept);
  return [...(summary ? [summary] : []), ...withPackets(edited(kept, plan), plan.packets)];
}

function summaryMessage(summary, kept) {
  return (
    summary && { role: "compactionSummary", summary, tokensBefore: 0, timestamp: kept[0]?.timestamp ?? 0 }
  );
}

function edited(messages, plan) {
  const masked = new Set(plan.masked);
  const lastStripped = messages.map(keyOf).lastIndexOf(plan.thinking_stripped_through);
  return messages.map((message, position) => {
    const visible = masked.has(keyOf(message)) ? mask(message) : message;
    return position <= lastStripped ? withoutThinking(visible) : visible;
  });
}

/** Tool calls stay, emptied, because a provider rejects a result that has no call. */
function mask(message) {
  const blocks = Array.isArray(message.content) ? message.content : [];
  const calls = blocks.filter(({ type }) => type === "toolCall");
  const emptied = calls.map(({ type, id, name }) => ({ type, id, name, arguments: {} }));
  return { ...message, content: [{ type: "text", text: FORGOTTEN }, ...emptied], details: undefined };
}

function withoutThinking(message) {
  if (message.role !== "assistant" || !Array.isArray(message.content)) return message;
  const content = message.content.filter(({ type }) => type !== "thinking");
  return content.length > 0 ? { ...message, content } : message;
}

function withPackets(messages, packets) {
  // Parallel tool results can share a key; a packet follows the last of them.
  const positions = new Map(messages.map((message, position) => [keyOf(message), position]));
  const placed = Map.groupBy(packets, ({ after }) => (after === null ? -1 : positions.get(after)));
  const packetsAfter = (position) =>
    (placed.get(position) ?? []).map(({ text }) => packetMessage(text, messages[position]?.timestamp ?? 0));
  return [
    ...packetsAfter(-1),
    ...messages.flatMap((message, position) => [message, ...packetsAfter(position)]),
  ];
}

function packetMessage(content, timestamp) {
  return { role: "custom", customType: PACKET, content, display: false, timestamp };
}
