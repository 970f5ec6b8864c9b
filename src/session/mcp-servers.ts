import type { Claude } from '../claude/instance.ts';
import { awaitMcpServers, type MissingServer } from '../claude/mcp-panel.ts';
import { quoted } from '../lib/text.ts';
import type { SessionParts } from './parts.ts';

const CONSEQUENCES: Record<MissingServer['state'], string> = {
  starting: 'is still starting, so Claude gets its tools later.',
  unconnected: 'has not connected, so Claude is without its tools. Send /mcp to see why.',
  unloaded: "was not loaded. Claude Code's settings may rule it out.",
};

/** Keeps each Claude's first prompt back until it has the tools of the editor's MCP servers. */
export class McpServers {
  readonly #parts: SessionParts;
  readonly #names: string[];
  readonly #checked = new WeakSet<Claude>();

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#names = parts.given.rest.includes('--disable-slash-commands') ? [] : Object.keys(parts.spec.mcpServers ?? {});
  }

  areUnchecked(claude: Claude): boolean {
    return this.#names.length > 0 && !this.#checked.has(claude);
  }

  async check(claude: Claude, signal: AbortSignal): Promise<void> {
    const { conversation } = this.#parts;
    const missing = await conversation.hiding(
      () => awaitMcpServers(claude, this.#names, signal),
      (servers) => servers.some(({ state }) => state === 'unloaded'),
    );
    if (signal.aborted) return;
    this.#checked.add(claude);
    for (const { name, state } of missing)
      conversation.notice('warning', `The MCP server ${quoted(name)} ${CONSEQUENCES[state]}`);
  }
}
