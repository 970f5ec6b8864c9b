import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk';
import { TandemError } from '../lib/errors.ts';
import { type Choices, isMode, MODE_LABELS, MODES, offeredModes, type SessionStatus } from '../model/session.ts';

export interface Pickers {
  modes: SessionModeState;
  configOptions: SessionConfigOption[];
}

export function pickersFor({ mode }: SessionStatus): Pickers {
  const modes = offeredModes(mode);
  const options = modes.map((value) => ({ value, ...MODE_LABELS[value] }));
  return {
    modes: { currentModeId: mode, availableModes: modes.map((id) => ({ id, ...MODE_LABELS[id] })) },
    configOptions: [{ type: 'select', id: 'mode', name: 'Mode', category: 'mode', currentValue: mode, options }],
  };
}

export function modeChoice(mode: string): Choices {
  if (isMode(mode)) return { mode };
  throw new TandemError('invalid-input', `There is no mode ${JSON.stringify(mode)}. Pick one of: ${MODES.join(', ')}.`);
}
