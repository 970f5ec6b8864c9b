import { isDeepStrictEqual } from 'node:util';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SessionStatus, Usage } from '../model/session.ts';
import type { Pickers } from './pickers.ts';

/** What a client shows around the conversation. */
export interface Surroundings extends Pickers, Pick<SessionStatus, 'title' | 'usage'> {}

/** An update for each part that differs from what the client has. */
export function statusUpdates(before: Partial<Surroundings>, after: Surroundings): SessionUpdate[] {
  const { modes, configOptions, title, usage } = after;
  const changed = (part: keyof Surroundings): boolean => !isDeepStrictEqual(before[part], after[part]);
  const updates: SessionUpdate[] = [];
  if (before.modes?.currentModeId !== modes.currentModeId)
    updates.push({ sessionUpdate: 'current_mode_update', currentModeId: modes.currentModeId });
  if (changed('configOptions')) updates.push({ sessionUpdate: 'config_option_update', configOptions });
  if (title && changed('title')) updates.push({ sessionUpdate: 'session_info_update', title });
  if (usage && changed('usage')) updates.push(usageUpdate(usage));
  return updates;
}

function usageUpdate({ contextUsed, contextSize, costUsd, fiveHour, weekly }: Usage): SessionUpdate {
  return {
    sessionUpdate: 'usage_update',
    used: contextUsed,
    size: contextSize,
    cost: costUsd === undefined ? undefined : { amount: costUsd, currency: 'USD' },
    _meta: fiveHour || weekly ? { tandem: { limits: { fiveHour, weekly } } } : undefined,
  };
}
