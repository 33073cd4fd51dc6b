// The host's hooks. All but the last four need `hooks.allowConversationAccess`.

import { callerOf, isIncognito } from "./caller.js";
import { longestPlanMs, planTurn } from "./planning.js";
import { attachQuotes, noteArrival } from "./quotes.js";

/** @param {import("./runtime.js").Runtime} runtime */
export function registerHooks(api, runtime) {
  api.on("reply_dispatch", ({ ctx }) => noteArrival(runtime, ctx));
  api.on("before_agent_reply", (_event, context) => noteTrigger(runtime, context));
  api.on("before_prompt_build", (event, context) => packetForPrompt(runtime, event, context), {
    timeoutMs: longestPlanMs(runtime.config),
  });
  api.on("before_agent_run", (event, context) => noteSender(runtime, event, context));
  api.on("agent_end", (event, context) => endRun(runtime, event, context));
  api.on("before_message_write", (event, context) => noteWriter(runtime, event, context));
  api.on("before_reset", (_event, context) => reset(runtime, context));
  api.on("session_end", (event, context) => endSession(runtime, event, context));
  // A subagent with a light context is started without `prepareSubagentSpawn`.
  api.on("subagent_spawned", (event, context) =>
    runtime.delegate(context.requesterSessionKey, event.childSessionKey),
  );
}

function noteTrigger(runtime, { sessionKey, trigger }) {
  runtime.session(sessionKey).turn.heartbeat = trigger === "heartbeat";
}

/** On a CLI backend, this is the host's only verdict on a sender that comes before the prompt. */
function noteWriter(runtime, { message }, { sessionKey }) {
  if (message.role === "user") {
    runtime.session(sessionKey).written = message.provenance ? undefined : message.__openclaw;
  }
  return attachQuotes(runtime, message, sessionKey);
}

/** A CLI backend never calls `assemble`, and Codex seldom reads its result. There the packet precedes the prompt. */
async function packetForPrompt(runtime, event, context) {
  const { turn, written } = runtime.session(context.sessionKey);
  if (turn.heartbeat || (turn.assembled && !turn.threadPlan)) return undefined;
  const { senderId, channel } = context;
  const isOwner = written?.senderId === senderId ? written?.senderIsOwner : undefined;
  const named = turn.threadPlan && turn.sender?.senderId === senderId ? turn.sender : undefined;
  turn.sender = runtime.originator(context) ?? named ?? { senderId, channel, isOwner };
  const request = { session_id: context.sessionId, query: event.currentUserMessage ?? event.prompt };
  const { packet } = await (turn.threadPlan?.() ??
    planTurn(runtime, callerOf(runtime, context, turn.sender), request));
  return packet ? { prependContext: packet } : undefined;
}

function noteSender(runtime, { senderId, senderIsOwner }, context) {
  const { turn } = runtime.session(context.sessionKey);
  // The host calls its own turns "not the owner's". On the main session they are the owner's agent at work.
  const byHost = turn.heartbeat || context.inputProvenance?.kind === "internal_system";
  const hasNoVerdict = byHost && /^agent:[^:]+:(main|global)$/.test(context.sessionKey);
  const sender = { senderId, channel: context.channel, isOwner: hasNoVerdict ? undefined : senderIsOwner };
  turn.sender = runtime.originator(context) ?? sender;
}

async function endRun(runtime, { messages, error }, context) {
  const { turn } = runtime.session(context.sessionKey);
  // The next attempt may be on another backend.
  turn.assembled = false;
  turn.threadPlan = undefined;
  const run = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const toolCalls = run.filter(({ role }) => role === "toolResult").length;
  if (!runtime.config.autoDailyLog || isIncognito(context.sessionKey) || !(toolCalls || error)) return;
  // The log is the owner's; the engine refuses anyone else's run, which is no cause for a warning.
  const summary = { ...callerOf(runtime, context, turn.sender), tool_calls: toolCalls, error, unasked: true };
  await runtime.client
    .report("daily-log", summary)
    .catch((failure) => runtime.logger.warn(`moon: the run was not logged: ${failure.message}`));
}

async function endSession(runtime, { reason }, context) {
  if (reason !== "deleted" || !context.sessionKey || isIncognito(context.sessionKey)) return;
  runtime.dropPlans();
  await runtime.outbox.send("session-deleted", callerOf(runtime, context));
}

async function reset(runtime, context) {
  Object.assign(runtime.session(context.sessionKey), { last: undefined, resetAt: Date.now() });
  if (isIncognito(context.sessionKey)) return;
  const caller = callerOf(runtime, context);
  await runtime.outbox.send("reset", { ...caller, session_id: context.sessionId, at: Date.now() });
}
