// Oversized tool results are cut before the model sees them. The engine keeps the whole.

import { callerOf } from "./caller.js";

/** No default limit is lower, so a shorter result saves the round trip. */
const SHORT_CHARS = 5_000;

/**
 * Undefined leaves the result as it is. Throwing would replace it with an error.
 * @param {import("./runtime.js").Runtime} runtime
 */
export async function trimToolResult(runtime, { toolName, toolCallId, result }, context) {
  const { maxTokens, maxChars } = { ...runtime.config, ...runtime.config.tools?.[toolName] };
  const texts = result.content.filter(isText).map(({ text }) => text);
  const short = Math.min(SHORT_CHARS, maxTokens ?? Infinity, maxChars ?? Infinity);
  if (texts.every((text) => text.length < short)) return undefined;

  const trimmed = await runtime.client.ask("trim", {
    ...callerOf(runtime, context, runtime.session(context.sessionKey).turn.sender),
    tool: toolName,
    tool_call_id: toolCallId,
    texts,
    max_tokens: maxTokens,
    max_chars: maxChars,
  });
  if (!trimmed?.trimmed) return undefined;
  const content = result.content.map((block) =>
    isText(block) ? { ...block, text: trimmed.texts.shift() } : block,
  );
  return { result: { ...result, content } };
}

function isText({ type }) {
  return type === "text";
}
