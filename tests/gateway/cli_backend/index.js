// A CLI backend whose reply is the prompt it was given.

export default function register(api) {
  api.registerCliBackend({
    id: "echo-cli",
    config: { command: "cat", args: [], input: "stdin", output: "text", sessionMode: "none" },
  });
}
