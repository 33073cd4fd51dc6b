// The /memory chat command: the engine's status, and why the last packet was chosen.

import { callerOf } from "./caller.js";

/** @param {import("./runtime.js").Runtime} runtime */
export function memoryCommand(runtime) {
  return {
    name: "memory",
    description: "Show memory status and why the last packet was chosen",
    acceptsArgs: true,
    async handler(context) {
      const isOwner = context.gatewayClientScopes?.includes("operator.admin");
      const sender = { senderId: context.senderId, channel: context.channel, isOwner };
      const caller = callerOf(runtime, context, sender);
      const sections = await Promise.all([
        section(runtime, "Status", "status", caller),
        section(runtime, "Last packet", "why", { ...caller, ref: context.args?.trim() || undefined }),
      ]);
      return { text: sections.join("\n\n") };
    },
  };
}

async function section({ client, config }, title, method, params) {
  const lines = await client.report(method, params, config.contextEngineTimeoutMs).then(
    (report) => [...report.details, ...report.issues],
    (error) => [`The engine did not answer: ${error.message}`],
  );
  return [`**${title}**`, ...lines.map((line) => `- ${line}`)].join("\n");
}
