import { isDeepStrictEqual } from 'node:util';
import type { AvailableCommand, Usage as PromptUsage, SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Catalog, CatalogCommand } from '../../claude/install/catalog.ts';
import type { SessionStatus, SlashCommand, Usage } from '../../model/session.ts';
import { offeredCommands } from '../../model/session.ts';
import { type Tokens, totalOf } from '../../model/tokens.ts';
import type { Abilities } from '../client.ts';
import { type Pickers, pickersFor } from './pickers.ts';

/** What a client shows around the conversation. */
export interface SessionInfo extends Pickers, Pick<SessionStatus, 'title' | 'usage' | 'background'> {
  commands?: CatalogCommand[];
  costUsd?: number;
}

export function sessionInfo(
  status: SessionStatus,
  { catalog, liveCommands }: { catalog?: Catalog; liveCommands?: SlashCommand[] },
  can: Abilities,
): SessionInfo {
  const { title, usage, background } = status;
  const commands = (liveCommands ?? catalog) && offeredCommands(liveCommands, catalog?.commands ?? []);
  return { ...pickersFor(status, catalog, can), title, usage, background, commands, costUsd: status.spent?.costUsd };
}

/** An update for each part that differs from what the client has. */
export function statusUpdates(before: Partial<SessionInfo>, after: SessionInfo): SessionUpdate[] {
  const { modes, configOptions, commands, title, usage, background = [] } = after;
  const changed = (part: keyof SessionInfo): boolean => !isDeepStrictEqual(before[part], after[part]);
  const updates: SessionUpdate[] = [];
  if (before.modes?.currentModeId !== modes.currentModeId)
    updates.push({ sessionUpdate: 'current_mode_update', currentModeId: modes.currentModeId });
  if (changed('configOptions')) updates.push({ sessionUpdate: 'config_option_update', configOptions });
  if (commands && changed('commands'))
    updates.push({ sessionUpdate: 'available_commands_update', availableCommands: commands.map(availableCommand) });
  if (title && changed('title')) updates.push({ sessionUpdate: 'session_info_update', title });
  if (changed('background')) updates.push({ sessionUpdate: 'session_info_update', _meta: { tandem: { background } } });
  if (usage && (changed('usage') || changed('costUsd'))) updates.push(usageUpdate(usage, after.costUsd));
  return updates;
}

function availableCommand({ name, description, argumentHint }: CatalogCommand): AvailableCommand {
  return { name, description, input: argumentHint ? { hint: argumentHint } : undefined };
}

function usageUpdate(
  { contextUsed, contextSize, fiveHour, weekly }: Usage,
  costUsd: number | undefined,
): SessionUpdate {
  return {
    sessionUpdate: 'usage_update',
    used: contextUsed,
    size: contextSize,
    cost: costUsd === undefined ? undefined : { amount: costUsd, currency: 'USD' },
    _meta: fiveHour || weekly ? { tandem: { limits: { fiveHour, weekly } } } : undefined,
  };
}

export function promptUsage(tokens: Tokens): PromptUsage {
  return {
    totalTokens: totalOf(tokens),
    inputTokens: tokens.input,
    outputTokens: tokens.output,
    cachedReadTokens: tokens.cacheRead,
    cachedWriteTokens: tokens.cacheWrite,
  };
}
