import { log } from '../../lib/log.ts';
import type { SlashCommand, UsageLimit } from '../../model/session.ts';
import type { Emit } from '../stream/events.ts';
import type { ModLink } from './link.ts';
import type { ListedCommand, Measure } from './protocol.ts';

/** Asks Claude Code how it runs, of which it announces no change. `isOffered` picks among its built-in commands. */
export async function askForFacts(link: ModLink, emit: Emit, isOffered: (name: string) => boolean): Promise<void> {
  try {
    const { model, folder, measure, commands } = await link.order('describe', null);
    emit({ type: 'model', model });
    emit({ type: 'moved', folder });
    emitMeasure(measure, emit);
    const offered = commands.filter(({ name, source }) => source !== 'builtin' || isOffered(name));
    emit({ type: 'commands', commands: offered.map(asTyped) });
  } catch (error) {
    if (link.isUp) log.error('Claude Code did not describe itself', error);
  }
}

export function emitMeasure({ conversationId, context, cost, rateLimits }: Measure, emit: Emit): void {
  const limit = (window: string): UsageLimit | undefined => {
    const { percentUsed, resetsAt } = rateLimits.find(({ kind }) => kind === window) ?? {};
    if (percentUsed === undefined) return undefined;
    return { usedPercent: percentUsed, resetsAt: resetsAt ? Math.round(Date.parse(resetsAt) / 1000) : undefined };
  };
  const limits = { fiveHour: limit('five_hour'), weekly: limit('seven_day') };
  if (cost) emit({ type: 'cost', conversationId, usd: cost.usd });
  emit({
    type: 'status',
    facts: { usage: { contextUsed: context.tokens ?? 0, contextSize: context.window, ...limits } },
  });
}

/** A server's prompt is listed as `server:prompt (MCP)`. Editors end a name at a space, so it goes by its other one. */
function asTyped({ name, description }: ListedCommand): SlashCommand {
  const [, server, prompt] = /^(.+):(\S+) \(MCP\)$/.exec(name) ?? [];
  return { name: server ? `mcp__${server.replace(/[^\w-]/g, '_')}__${prompt}` : name, description };
}
