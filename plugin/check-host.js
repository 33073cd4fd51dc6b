// node check-host.js <folder of the openclaw package>
// Says whether that host still has the SDK functions that lib/transcript.js calls.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const NEEDS = [
  {
    module: "openclaw/plugin-sdk/session-transcript-runtime",
    pick: (sdk) => sdk.readSessionTranscriptRawDelta,
    loss: "backfill no longer works, so a failed turn is recorded only by `engine repair`",
  },
  {
    module: "openclaw/plugin-sdk/agent-sessions",
    pick: ({ SessionManager: { openAsync, prototype } }) =>
      openAsync && (prototype.appendCompactionAsync ?? prototype.appendCompaction),
    loss: "summaries can no longer be written to OpenClaw's transcript",
  },
];

const { resolve } = createRequire(join(process.argv[2], "package.json"));

async function isOffered({ module, pick }) {
  try {
    return typeof pick(await import(pathToFileURL(resolve(module)))) === "function";
  } catch {
    return false;
  }
}

const issues = [];
for (const need of NEEDS) {
  if (!(await isOffered(need))) issues.push(`${need.module} has changed: ${need.loss}`);
}
console.log(JSON.stringify({ ok: issues.length === 0, issues }));
process.exit(issues.length === 0 ? 0 : 1);
