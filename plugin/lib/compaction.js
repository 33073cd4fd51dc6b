// The host's requests to compact: /compact, a provider overflow, or a full window.

export async function compact(runtime, caller, params) {
  const { delegateCompactionToRuntime } = await import("openclaw/plugin-sdk/core");
  return delegateCompactionToRuntime(params);
}
