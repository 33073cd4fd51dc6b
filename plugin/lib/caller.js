// Who is asking, in the engine's words. The engine decides what that caller may see.

import { namedOwners } from "./host-settings.js";

/** @typedef {{senderId?: string, channel?: string, isOwner?: boolean}} Sender */
/** @typedef {{sessionKey?: string, agentId?: string, workspaceDir?: string}} Place */

/** As OpenClaw's isIncognitoSessionKey has it, and engine/access.py. */
export function isIncognito(sessionKey = "") {
  return /^(agent:[^:]+:)?(dashboard|subagent|internal-session-effects):incognito-[^:]+$/i.test(sessionKey.trim());
}

/**
 * The parameters that every call carries.
 * @param {import("./runtime.js").Runtime} runtime
 * @param {Place} place
 * @param {Sender} sender
 */
export function callerOf(runtime, { sessionKey, agentId, workspaceDir }, sender = {}) {
  const owners = namedOwners(runtime.hostConfig);
  return {
    agent: agentId,
    workspace: runtime.config.workspace ?? workspaceDir,
    session_key: sessionKey,
    sender_id: sender.senderId,
    sender_channel: sender.channel,
    sender_is_owner: sender.isOwner ?? isListed(sender, owners),
    owner_named: owners.length > 0,
  };
}

/** For where the host gives no verdict: the prompt of a CLI backend. */
function isListed({ senderId, channel }, owners) {
  if (senderId === undefined) return undefined;
  return owners.some((owner) => owner === senderId || owner === `${channel}:${senderId}`);
}
