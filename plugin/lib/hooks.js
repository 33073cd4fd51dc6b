// The host's hooks. All but the session and subagent ones need `hooks.allowConversationAccess`.

import { callerOf, isIncognito } from "./caller.js";
import { planTurn } from "./planning.js";
import { backfill } from "./transcript.js";

/** @param {import("./runtime.js").Runtime} runtime */
export function registerHooks(api, runtime) {
  api.on("before_prompt_build", (event, context) => deliverWithoutAssemble(runtime, event, context));
  api.on("before_agent_run", (event, context) => noteSender(runtime, event, context));
  api.on("agent_end", (event, context) => endRun(runtime, event, context));
  api.on("before_reset", (_event, context) => reset(runtime, context));
  api.on("subagent_spawned", ({ childSessionKey }, { requesterSessionKey }) =>
    runtime.delegate(requesterSessionKey, childSessionKey),
  );
}

/** A CLI backend never calls `assemble`, so there the packet goes in front of the prompt. */
async function deliverWithoutAssemble(runtime, event, context) {
  const session = runtime.session(context.sessionKey);
  if (session.assembled) return undefined;
  session.sender = { senderId: context.senderId, channel: context.channel };
  const turn = { session_id: context.sessionId, query: event.currentUserMessage ?? event.prompt };
  const { packet } = await planTurn(runtime, callerOf(runtime, context, session.sender), turn);
  return packet ? { prependContext: packet } : undefined;
}

function noteSender(runtime, { senderId, senderIsOwner }, { sessionKey, channel }) {
  runtime.session(sessionKey).sender = { senderId, channel, isOwner: senderIsOwner };
}

async function endRun(runtime, { messages, error }, context) {
  const session = runtime.session(context.sessionKey);
  session.assembled = false;
  if (!runtime.config.autoDailyLog || isIncognito(context.sessionKey)) return;
  const run = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const toolCalls = run.filter(({ role }) => role === "toolResult").length;
  if (toolCalls === 0 && !error) return;
  await runtime.client.ask("daily-log", { ...callerOf(runtime, context, session.sender), tool_calls: toolCalls, error });
}

async function reset(runtime, context) {
  runtime.session(context.sessionKey).last = undefined;
  if (isIncognito(context.sessionKey)) return;
  await runtime.outbox.send("reset", { ...callerOf(runtime, context), session_id: context.sessionId });
  await runtime.client.ask("daily-log", callerOf(runtime, { ...context, sessionKey: undefined }));
}
