import type { CatalogCommand } from '../../claude/install/catalog.ts';
import { listPrompts, type Place, serversWithPrompts } from '../../claude/mcp/prompts.ts';
import { claudeIdOf } from '../../claude/transcript/file/locations.ts';
import type { SessionSpec } from '../../model/session.ts';
import { readSession } from '../../store/session-records.ts';

/** The prompts of one session's MCP servers. They are asked for once, and again when other servers have connected. */
export class McpPrompts {
  commands: CatalogCommand[] = [];
  readonly #spec: SessionSpec;
  readonly #place: Place;
  #askedOf = '';

  constructor(spec: SessionSpec) {
    this.#spec = spec;
    this.#place = { cwd: spec.cwd, claudePath: spec.claudePath, env: { ...process.env, ...spec.env } };
  }

  /** True if the commands may have changed. */
  async refresh(): Promise<boolean> {
    const { id, mcpServers = {} } = this.#spec;
    const claudeIds = [id, ...(readSession(id)?.transcripts ?? []).map(({ path }) => claudeIdOf(path))];
    const servers = serversWithPrompts(this.#place, mcpServers, claudeIds);
    const names = Object.keys(servers).sort().join('\n');
    if (!names || names === this.#askedOf) return false;
    this.#askedOf = names;
    this.commands = await listPrompts(this.#place, servers);
    return true;
  }
}
