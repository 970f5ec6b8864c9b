import { fileURLToPath } from 'node:url';

const launch = { command: process.execPath, args: [fileURLToPath(new URL('mcp-server.mjs', import.meta.url))] };

/**
 * The test server as an entry of ACP's `mcpServers`. Its tools are `mcp__test__echo {text}`, `mcp__test__env {name}`,
 * `mcp__test__elicit`, `mcp__test__permit` and `mcp__test__AskUserQuestion`. In `env`, `START_MS` delays its start,
 * `LIST_MS` delays its list of tools, and `LIST_ERROR` makes that fail. With `PROMPTS` it has the prompt `triage`.
 */
export function mcpServer(env: Record<string, string> = {}) {
  return { name: 'test', ...launch, env: Object.entries(env).map(([name, value]) => ({ name, value })) };
}

/** The same server as JSON for Claude's `--mcp-config` or a `.mcp.json`. */
export function mcpConfig(env: Record<string, string> = {}) {
  return JSON.stringify({ mcpServers: { test: { ...launch, env } } });
}
