// What OpenClaw's own configuration says of an agent.

const BOOTSTRAP_CHARS = 20_000;

/** Each agent's own settings, by id. A host that lists none has the one agent "main". */
export function agentsOf({ agents }) {
  const entries = agents?.entries ? Object.entries(agents.entries) : agents?.list?.map((one) => [one.id, one]);
  return new Map(entries?.length ? entries.map(([id, own]) => [id.toLowerCase(), own]) : [["main", {}]]);
}

/** @param {import("./caller.js").Place} place */
function ownSettings(hostConfig, { sessionKey, agentId }) {
  const id = /^agent:([^:]+):/i.exec(sessionKey ?? "")?.[1] ?? agentId ?? "main";
  return agentsOf(hostConfig).get(id.toLowerCase()) ?? {};
}

/** Only the agent's own switch counts: `engine install` turns off the top-level one, for the stock memory. */
export function isMemoryOff(hostConfig, place) {
  return ownSettings(hostConfig, place).memory?.search?.enabled === false;
}

/** How much of MEMORY.md the host puts in the agent's system prompt on every turn. */
export function injectedChars(hostConfig, place) {
  const settings = { ...hostConfig.agents?.defaults, ...ownSettings(hostConfig, place) };
  const { contextInjection = "always", bootstrapMaxChars = BOOTSTRAP_CHARS } = settings;
  return contextInjection === "always" ? bootstrapMaxChars : 0;
}

/** A wildcard names nobody. */
export function namedOwners({ commands }) {
  const owners = (commands?.ownerAllowFrom ?? []).map((owner) => String(owner).trim());
  return owners.filter((owner) => owner !== "" && owner !== "*");
}
