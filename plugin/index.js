// The entry OpenClaw loads. The plugin only translates: every decision is made by `engine serve`.

import { memoryCommand } from "./lib/command.js";
import { ContextEngine } from "./lib/context-engine.js";
import { registerHooks } from "./lib/hooks.js";
import { sharedRuntime } from "./lib/runtime.js";
import { registerTools } from "./lib/tools.js";
import { trimToolResult } from "./lib/trimming.js";

export default function register(api) {
  const runtime = sharedRuntime(api);

  api.registerContextEngine("moon", ({ workspaceDir }) => new ContextEngine(runtime, workspaceDir));
  api.registerService({ id: "moon", start: () => runtime.start(), stop: () => runtime.stop() });
  api.registerCommand(memoryCommand(runtime));
  api.registerAgentToolResultMiddleware((event, context) => trimToolResult(runtime, event, context));
  registerTools(api, runtime);
  registerHooks(api, runtime);
}
