import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { asFields, asFieldsList, asText, type Fields } from '../../lib/fields.ts';
import { readJsonIfAny, realFolder, writePrivateFile } from '../../lib/files.ts';
import { statePath } from '../../lib/paths.ts';
import { platform } from '../../lib/platform.ts';
import { checkoutOf } from '../../lib/repository.ts';
import type { CatalogCommand } from '../install/catalog.ts';
import { askingClaude } from '../install/catalog-query.ts';
import { claudeStateFile, locateClaude } from '../install/locate.ts';
import { offersPrompts } from '../process/mcp-logs.ts';

// An interactive Claude Code tells nobody of its MCP servers' prompts. So a second one is asked, which starts each
// server once more for a moment: only those that the session's own Claude has connected to, and that have prompts.

/** Claude Code sends no word when the last server has connected. Its own time limit ends the asking. */
const POLL_MS = 250;

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
  claudePath?: string;
}

/** The settings of each server worth asking, by name. `given` are the editor's. Plugins' servers are not looked for. */
export function serversWithPrompts(place: Place, given: Fields, claudeIds: string[]): Fields {
  const state = asFields(readJsonIfAny(claudeStateFile(place.env)));
  const folder = realFolder(place.cwd);
  const local = asFields(asFields(state.projects)[platform.spellPath(checkoutOf(folder)?.repository ?? folder)]);
  // A project's server may be unapproved, so it never stands in for one of the user's own of the same name.
  const all = { ...projectServers(folder), ...asFields(state.mcpServers), ...asFields(local.mcpServers), ...given };
  return Object.fromEntries(Object.entries(all).filter(([name]) => offersPrompts(name, place, claudeIds)));
}

/** The servers' prompts, as commands that Claude Code takes. */
export async function listPrompts({ cwd, env, claudePath }: Place, mcpServers: Fields): Promise<CatalogCommand[]> {
  // The settings can hold secrets, which must be on no command line.
  const file = statePath('catalog', `mcp-${randomUUID()}.json`);
  const query = { claudePath: locateClaude(claudePath, env), cwd, env, args: [`--mcp-config=${file}`] };
  const removeFile = (): void => rmSync(file, { force: true });
  writePrivateFile(file, JSON.stringify({ mcpServers }));
  try {
    return await askingClaude(query, async (ask) => {
      await ask('initialize');
      removeFile();
      const isConnecting = async (): Promise<boolean> =>
        asFieldsList((await ask('mcp_status')).mcpServers).some(({ status }) => status === 'pending');
      while (await isConnecting()) await sleep(POLL_MS);
      return asFieldsList((await ask('initialize')).commands).flatMap((command) => asCommand(command, mcpServers));
    });
  } finally {
    removeFile();
  }
}

/** It is listed as `server:prompt (MCP)`. Editors end a command's name at a space, so it is offered under its other name. */
function asCommand({ name, description, argumentHint }: Fields, servers: Fields): CatalogCommand[] {
  const listed = asText(name);
  const server = Object.keys(servers).find((each) => listed.startsWith(`${each}:`));
  const prompt = server && /^:(\S+) \(MCP\)$/.exec(listed.slice(server.length))?.[1];
  if (!server || !prompt) return [];
  return [
    {
      name: `mcp__${server.replace(/[^\w-]/g, '_')}__${prompt}`,
      description: asText(description),
      argumentHint: asText(argumentHint),
    },
  ];
}

function projectServers(folder: string): Fields {
  const outer = dirname(folder) === folder ? {} : projectServers(dirname(folder));
  return { ...outer, ...asFields(asFields(readJsonIfAny(join(folder, '.mcp.json'))).mcpServers) };
}
