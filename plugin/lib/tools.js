// The agent's memory tools. tools.json is generated from the engine's own declarations.

import { readFileSync } from "node:fs";

import { callerOf } from "./caller.js";
import { isMemoryOff } from "./host-settings.js";

const TOOLS = JSON.parse(readFileSync(new URL("../tools.json", import.meta.url), "utf8"));

/** @param {import("./runtime.js").Runtime} runtime */
export function registerTools(api, runtime) {
  const forTurn = (context) => {
    if (isMemoryOff(runtime.hostConfig, context)) return [];
    const sender = {
      senderId: context.requesterSenderId,
      channel: context.messageChannel,
      isOwner: context.senderIsOwner,
    };
    // This is the only word of the sender that comes before `assemble`, or without any permission.
    const { turn } = runtime.session(context.sessionKey);
    if (!turn.assembled) turn.sender = sender;
    // A turn that the host starts itself may later prove to be on someone's behalf.
    const caller = () => callerOf(runtime, context, sender.senderId || sender.isOwner ? sender : turn.sender);
    return TOOLS.map((tool) => ({
      ...tool,
      label: tool.name,
      catalogMode: "direct-only",
      execute: (_callId, args) => runTool(runtime, caller(), tool.name, args),
    }));
  };
  api.registerTool(forTurn, { names: TOOLS.map(({ name }) => name) });
}

/** A failure is thrown, which is how the host shows the model a tool's error. */
async function runTool(runtime, caller, name, args) {
  const { client, config } = runtime;
  if (name === "memory_forget") runtime.dropPlans();
  const report = await client.report(
    "tool",
    { ...caller, name, arguments: args },
    config.contextEngineTimeoutMs,
  );
  if (!report.ok) throw new Error(report.issues.join("\n"));
  return { content: [{ type: "text", text: report.data.text }], details: {} };
}
