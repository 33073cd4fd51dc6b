// node selftest.js '<plugin settings as JSON>'
// Tells the plugin a fact in one chat and asks for it in another, in a throwaway memory.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { StandInHost } from "./lib/stand-in-host.js";

const folder = mkdtempSync(join(tmpdir(), "moon-selftest-"));
// The engine's background work must find neither the user's workspaces nor their settings.
for (const name of Object.keys(process.env).filter((name) => /^(MOON|OPENCLAW)_/.test(name)))
  delete process.env[name];
process.env.OPENCLAW_STATE_DIR = folder;
const settings = { ...JSON.parse(process.argv[2] ?? "{}"), home: join(folder, "home"), workspace: folder };
const host = new StandInHost(settings, folder);

await host.turn(host.newChat("first"), "The lighthouse keeper's parrot is called Barnacle.");
const seen = await host.turn(host.newChat("second"), "What is the lighthouse keeper's parrot called?");
await host.service.stop();
rmSync(folder, { recursive: true, force: true });

const ok = seen.some(({ content }) => content.includes("Barnacle"));
const issues = ok
  ? []
  : [...new Set(host.warnings), "a fact told in one chat was not recalled in the next"];
console.log(JSON.stringify({ ok, issues }));
process.exitCode = ok ? 0 : 1;
