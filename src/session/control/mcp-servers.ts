import type { Claude, Start } from '../../claude/process/instance.ts';
import { type McpServerState, mcpServerState } from '../../claude/process/mcp-logs.ts';
import { quoted } from '../../lib/text.ts';
import type { Conversation } from '../conversation/conversation.ts';

/** For how long after Claude's start a server in each state holds up the prompt. */
const PATIENCE_MS: Record<McpServerState, number> = {
  /** A log comes after a second. Without one, a policy rules the server out, or Claude Code keeps none. */
  unheard: 5000,
  /** Enough for a server that `npx` has to unpack first. */
  starting: 15_000,
  ready: 0,
  failed: 0,
};
/** A longer wait is explained. */
const SILENT_MS = 3000;

const PROBLEMS: Partial<Record<McpServerState, string>> = {
  unheard: 'shows no sign of starting, so Claude may be without its tools. To see why, open /mcp in "tandem attach".',
  starting: 'is still starting, so Claude gets its tools later.',
  failed: 'has not connected, so Claude is without its tools. To see why, open /mcp in "tandem attach".',
};

/** Keeps each Claude's first prompt back until it has the tools of the editor's MCP servers. */
export class McpServers {
  readonly #names: string[];
  readonly #conversation: Pick<Conversation, 'notice'>;
  readonly #awaited = new WeakSet<Claude>();

  constructor(names: string[], conversation: Pick<Conversation, 'notice'>) {
    this.#names = names;
    this.#conversation = conversation;
  }

  /** False if `signal` aborted or Claude exited first. */
  async awaitOnce(claude: Claude, signal: AbortSignal): Promise<boolean> {
    const conversation = this.#conversation;
    const start = claude.start();
    if (!start || this.#awaited.has(claude)) return true;
    const awaited = (): string[] =>
      this.#states(claude, start).flatMap(([name, state]) => (Date.now() - start.at < PATIENCE_MS[state] ? name : []));
    const explaining = setTimeout(() => {
      const names = awaited();
      if (names.length > 0) conversation.notice('info', `Waiting for MCP servers: ${quoted(...names)}.`);
    }, SILENT_MS);
    const isOver = await claude.terminal.until(() => awaited().length === 0, { signal });
    clearTimeout(explaining);
    if (!isOver) return false;

    this.#awaited.add(claude);
    for (const [name, state] of this.#states(claude, start)) {
      if (PROBLEMS[state]) conversation.notice('warning', `The MCP server ${quoted(name)} ${PROBLEMS[state]}`);
    }
    return true;
  }

  #states({ env, launchedAt }: Claude, { claudeId, cwd }: Start): [string, McpServerState][] {
    return this.#names.map((name) => [name, mcpServerState(name, { cwd, env, claudeId, launchedAt })]);
  }
}
