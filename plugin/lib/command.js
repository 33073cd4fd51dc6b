// The /memory chat command. The engine words every answer.

import { callerOf } from "./caller.js";
import { namedOwners } from "./host-settings.js";

/** @param {import("./runtime.js").Runtime} runtime */
export function memoryCommand(runtime) {
  return {
    name: "memory",
    description: "Search, list, remember, forget, or pause recording",
    acceptsArgs: true,
    // With a scope, the host says who the owner is and refuses others. If it names no owner, that is everyone.
    requiredScopes: namedOwners(runtime.hostConfig).length > 0 ? ["operator.write"] : undefined,
    handler: async (context) => ({ text: await answer(runtime, context) }),
  };
}

async function answer(runtime, context) {
  const { senderId, channel, senderIsOwner, gatewayClientScopes, args: text = "" } = context;
  const isOwner = gatewayClientScopes?.includes("operator.admin") || senderIsOwner;
  const params = { ...callerOf(runtime, context, { senderId, channel, isOwner }), text };
  if (/^\s*confirm\b/i.test(text)) runtime.dropPlans();
  try {
    const report = await runtime.client.report("slash-memory", params, runtime.config.contextEngineTimeoutMs);
    return report.ok ? report.data.text : report.issues.join("\n");
  } catch (error) {
    return `The memory engine did not answer, so this may not have been done: ${error.message}`;
  }
}
