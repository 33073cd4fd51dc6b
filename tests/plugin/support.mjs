import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { StandInHost } from "../../plugin/lib/stand-in-host.js";

const ENGINE = JSON.parse(process.env.MOON_TEST_ENGINE);

export const GUEST = { senderIsOwner: false, senderId: "8" };

/** The plugin on a real engine with a home of its own, which a test can take away and give back. */
export class TestHost extends StandInHost {
  constructor(test, settings = {}, api = {}) {
    const root = mkdtempSync(join(tmpdir(), "moon plugin "));
    const [home, workspace] = [join(root, "home"), join(root, "workspace")];
    mkdirSync(workspace);
    const launcher = `test ! -e "$0/down" && echo $$ > "$0/pid" && exec "$@"`;
    const config = {
      command: ["sh", "-c", launcher, root, ...ENGINE],
      home,
      turnTimeoutMs: 30_000,
      ...settings,
    };
    super(config, workspace, { config: { commands: { ownerAllowFrom: ["telegram:7"] } }, ...api });
    Object.assign(this, { root, home });
    test.after(async () => {
      await this.service.stop();
      rmSync(root, { recursive: true });
    });
  }

  signalEngine(signal) {
    process.kill(Number(readFileSync(join(this.root, "pid"), "utf8")), signal);
  }

  takeEngineDown() {
    writeFileSync(join(this.root, "down"), "");
    if (existsSync(join(this.root, "pid"))) this.signalEngine("SIGKILL");
  }

  letEngineStart() {
    rmSync(join(this.root, "down"));
  }

  get spooled() {
    const spool = join(this.home, "spool");
    return existsSync(spool) ? readdirSync(spool).map((name) => join(spool, name)) : [];
  }

  engine(...args) {
    const env = { ...process.env, MOON_HOME: this.home, OPENCLAW_WORKSPACE: this.workspaceDir };
    return JSON.parse(execFileSync(ENGINE[0], [...ENGINE.slice(1), "--json", ...args], { env })).data;
  }

  async useTool(chat, name, args, sender = { senderIsOwner: true }) {
    const tools = this.toolsFor({
      ...chat,
      senderIsOwner: sender.senderIsOwner,
      requesterSenderId: sender.senderId,
    });
    const { content } = await tools.find((tool) => tool.name === name).execute("call", args);
    return content[0].text;
  }
}

export function packetsIn(messages) {
  return messages.filter(({ role }) => role === "custom").map(({ content }) => content);
}

export async function eventually(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries > 1200) throw new Error(`still not true: ${condition}`);
    await sleep(50);
  }
}
