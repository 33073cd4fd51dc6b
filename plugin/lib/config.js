// The plugin's settings. Their names and defaults are declared once, in the manifest.

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const manifest = JSON.parse(readFileSync(new URL("../openclaw.plugin.json", import.meta.url), "utf8"));
const SCHEMA = manifest.configSchema.properties;

/** @typedef {Record<string, any> & {command: string[], home: string}} Config */

/**
 * Fill in defaults. Unknown keys only earn a warning: the host refuses to start on a key that a
 * strict schema lacks, and a configuration written for Moon has some that mean nothing here.
 * @returns {Config}
 */
export function readConfig(given, logger) {
  for (const key of Object.keys(given).filter((key) => !(key in SCHEMA))) {
    logger.warn(`moon: ignoring the unknown setting "${key}"`);
  }
  const config = {};
  for (const [key, { type, default: fallback }] of Object.entries(SCHEMA)) {
    config[key] = (type === "number" ? wholeIfPositive(given[key]) : given[key]) ?? fallback;
  }
  config.home = absolute(config.home || process.env.MOON_HOME || "~/.moon");
  config.workspace &&= absolute(config.workspace);
  return config;
}

function wholeIfPositive(value) {
  return value > 0 ? Math.ceil(value) : undefined;
}

function absolute(path) {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : resolve(path);
}
