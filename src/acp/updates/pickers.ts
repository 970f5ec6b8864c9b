import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk/unstable';
import type { Catalog } from '../../claude/install/catalog.ts';
import { DEFAULT, effortsOf, findModel } from '../../claude/install/models.ts';
import { invalidInput } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import { type Choices, isMode, MODE_LABELS, MODES, offeredModes, type SessionStatus } from '../../model/session.ts';
import type { Abilities } from '../client.ts';

const DEFAULT_MODEL_ALIAS = 'recommended';
const SWITCH_VALUES = new Map(Object.entries({ on: true, true: true, off: false, false: false }));

interface Option {
  value: string;
  name: string;
  description?: string;
}

/** Each picker as a config option, and the mode and the model again as clients from before those read them. */
export interface Pickers {
  configOptions: SessionConfigOption[];
  modes: SessionModeState;
  models: { currentModelId: string; availableModels: { modelId: string; name: string; description?: string }[] };
}

export function pickersFor(status: SessionStatus, catalog: Catalog | undefined, can: Abilities): Pickers {
  const { mode, effort = DEFAULT } = status;
  const listed = findModel(status.model, catalog);
  const idOf = (value: string): string => (value === DEFAULT && !can.defaultModelId ? DEFAULT_MODEL_ALIAS : value);
  const model = idOf(listed?.value ?? status.model ?? DEFAULT);
  const modes = offeredModes(mode).map((value) => ({ value, ...MODE_LABELS[value] }));
  const models = including(
    model,
    modelOptions(catalog).map((option) => ({ ...option, value: idOf(option.value) })),
  );
  const efforts = including(effort, effortsOf(listed, catalog).map(named));
  const configOptions: SessionConfigOption[] = [
    { type: 'select', id: 'mode', name: 'Mode', category: 'mode', currentValue: mode, options: modes },
    { type: 'select', id: 'model', name: 'Model', category: 'model', currentValue: model, options: models },
    { type: 'select', id: 'effort', name: 'Effort', category: 'thought_level', currentValue: effort, options: efforts },
    ...(listed?.canBeFast ? [fastOption(status.fast === true, can.toggles)] : []),
  ];
  return {
    configOptions: configOptions.filter(({ id }) => id !== 'effort' || listed?.effortLevels.length !== 0),
    modes: { currentModeId: mode, availableModes: modes.map(({ value, ...labels }) => ({ id: value, ...labels })) },
    models: {
      currentModelId: model,
      availableModels: models.map(({ value, ...labels }) => ({ modelId: value, ...labels })),
    },
  };
}

/** What picking `value` asks of the session. Without a catalog, a model or an effort is for Claude Code to judge. */
export function choiceFor(picker: string, value: string, status: SessionStatus, catalog: Catalog | undefined): Choices {
  const refusal = (what: string, wanted: string, known: readonly string[]): Error =>
    invalidInput(`There is no ${what} ${quoted(wanted)}. Pick one of: ${known.join(', ')}.`);
  switch (picker) {
    case 'mode':
      if (isMode(value)) return { mode: value };
      throw refusal('mode', value, MODES);
    case 'model': {
      if (value === DEFAULT_MODEL_ALIAS) return { model: DEFAULT };
      if (!catalog || value === status.model || findModel(value, catalog)) return { model: value };
      const known = catalog.models.map((model) => model.value);
      throw refusal('model', value, known);
    }
    case 'effort': {
      const levels = effortsOf(findModel(status.model, catalog), catalog);
      if (!catalog || value === status.effort || levels.includes(value)) return { effort: value };
      throw refusal('effort', value, levels);
    }
    case 'fast': {
      const fast = SWITCH_VALUES.get(value);
      if (fast === undefined) throw refusal('setting', value, ['on', 'off']);
      if (!fast || !catalog || findModel(status.model, catalog)?.canBeFast) return { fast };
      throw invalidInput('This model has no fast mode. Pick one that has first.');
    }
    default:
      throw refusal('config option', picker, ['mode', 'model', 'effort', 'fast']);
  }
}

function fastOption(isOn: boolean, asToggle: boolean): SessionConfigOption {
  const option = {
    id: 'fast',
    name: 'Fast mode',
    description: 'Faster output, at a higher price',
    category: 'speed',
  };
  if (asToggle) return { ...option, type: 'boolean', currentValue: isOn };
  return { ...option, type: 'select', currentValue: isOn ? 'on' : 'off', options: ['on', 'off'].map(named) };
}

function modelOptions(catalog: Catalog | undefined): Option[] {
  return (catalog?.models ?? []).map(({ value, name, description }) => ({ value, name, description }));
}

/** A picker must list its current value, also one from the user's settings that Claude Code does not offer. */
function including(current: string, options: Option[]): Option[] {
  return options.some(({ value }) => value === current) ? options : [...options, named(current)];
}

function named(value: string): Option {
  return { value, name: value.replace(/^[a-z](?=[a-z]*$)/, (first) => first.toUpperCase()) };
}
