import { join } from 'node:path';
import { TandemError } from '../../lib/errors.ts';
import { asFields, asFieldsList } from '../../lib/fields.ts';
import { readJsonIfAny } from '../../lib/files.ts';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  backspace: '\x7f',
  tab: '\t',
  shiftTab: '\x1b[Z',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  ctrlC: '\x03',
} as const;

const DEFAULT_BINDINGS: Record<string, string> = {
  'ctrl+g': 'chat:externalEditor',
  'ctrl+x ctrl+e': 'chat:externalEditor',
  'ctrl+x enter': 'chat:queueSubmit',
  enter: 'chat:submit',
  'shift+tab': 'chat:cycleMode',
  'alt+p': 'chat:modelPicker',
};

/** The best action comes first: a bare Enter would approve a permission dialog that came up in the same instant. */
const ACTIONS = {
  editor: ['chat:externalEditor'],
  submit: ['chat:queueSubmit', 'chat:submit'],
  cycleMode: ['chat:cycleMode'],
  modelPicker: ['chat:modelPicker'],
};

export type Action = keyof typeof ACTIONS;

/** The keys for an action under the user's own bindings, which Claude reloads whenever their file changes. */
export function boundKeys(action: Action, configFolder: string): string | undefined {
  const bindings = Object.entries({ ...DEFAULT_BINDINGS, ...userBindings(readJsonIfAny(bindingsFile(configFolder))) });
  for (const wanted of ACTIONS[action]) {
    for (const [chord, bound] of bindings) {
      const strokes = chord.split(' ').map(encode);
      if (bound === wanted && strokes.every(Boolean)) return strokes.join('');
    }
  }
  return undefined;
}

/** For an action that Tandem cannot do without. */
export function keysFor(action: Action, configFolder: string): string {
  const keys = boundKeys(action, configFolder);
  if (keys) return keys;
  throw new TandemError(
    'unavailable',
    `Tandem needs a key for ${ACTIONS[action][0]}. Bind one, such as ctrl+y, in ${bindingsFile(configFolder)}.`,
  );
}

function bindingsFile(configFolder: string): string {
  return join(configFolder, 'keybindings.json');
}

function userBindings(file: unknown): Record<string, unknown> {
  const blocks = asFieldsList(asFields(file).bindings);
  return Object.fromEntries(
    ['Global', 'Chat']
      .flatMap((wanted) => blocks.filter(({ context }) => context === wanted))
      .flatMap(({ bindings }) => Object.entries(asFields(bindings)))
      .map(([chord, action]) => [normalise(chord), action]),
  );
}

function normalise(chord: string): string {
  const lower = chord.toLowerCase().trim().replace(/\s+/g, ' ');
  return lower
    .replaceAll('control+', 'ctrl+')
    .replaceAll('return', 'enter')
    .replace(/(meta|option|opt)\+/g, 'alt+');
}

/** As a terminal sends a stroke: the old way where there is one, and otherwise as `CSI code ; modifiers u`. */
function encode(stroke: string): string | undefined {
  if (stroke === 'enter') return KEYS.enter;
  if (stroke === 'shift+tab') return KEYS.shiftTab;
  if (/^ctrl\+[a-z]$/.test(stroke)) return String.fromCharCode(stroke.charCodeAt(5) & 0x1f);
  const modifiers = stroke.split('+');
  const key = modifiers.pop() ?? '';
  const code = { enter: 13, tab: 9, space: 32 }[key] ?? (key.length === 1 ? key.charCodeAt(0) : undefined);
  if (code === undefined) return undefined;
  if (modifiers.length === 0) return String.fromCharCode(code);
  const bits = modifiers.map((name) => ({ shift: 1, alt: 2, ctrl: 4 })[name] ?? 8);
  return `\x1b[${code};${bits.reduce((sum, bit) => sum + bit, 1)}u`;
}
