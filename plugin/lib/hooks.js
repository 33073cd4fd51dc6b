// The host's hooks.

export function registerHooks(api, runtime) {}
