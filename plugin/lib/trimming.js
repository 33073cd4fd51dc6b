// Oversized tool results.

export async function trimToolResult(runtime, event, context) {}
