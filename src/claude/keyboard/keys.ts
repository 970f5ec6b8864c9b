import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, TandemError } from '../../lib/errors.ts';
import { asFields, isRecord } from '../../lib/fields.ts';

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
  'ctrl+s': 'chat:stash',
  'ctrl+_': 'chat:undo',
  'alt+p': 'chat:modelPicker',
  escape: 'chat:cancel',
  'ctrl+x ctrl+k': 'chat:killAgents',
  'ctrl+c': 'app:interrupt',
};

/** The best action comes first: a bare Enter would approve a permission dialog that came up in the same instant. */
const ACTIONS = {
  editor: ['chat:externalEditor'],
  submit: ['chat:queueSubmit', 'chat:submit'],
  cycleMode: ['chat:cycleMode'],
  modelPicker: ['chat:modelPicker'],
  stash: ['chat:stash'],
  undo: ['chat:undo'],
  interrupt: ['app:interrupt'],
  cancel: ['chat:cancel'],
  stopAgents: ['chat:killAgents'],
};

export type Action = keyof typeof ACTIONS;

interface Block {
  context: string;
  bindings: Record<string, string | null>;
}

/** The keys for an action under the user's own bindings, which Claude reloads whenever their file changes. */
export function boundKeys(action: Action, configFolder: string): string | undefined {
  // What the Chat context does with Ctrl+C does not keep it from interrupting.
  const contexts = action === 'interrupt' ? ['Global'] : ['Global', 'Chat'];
  const bindings = Object.entries({
    ...DEFAULT_BINDINGS,
    ...userBindings(readBindings(configFolder).blocks, contexts),
  });
  for (const wanted of ACTIONS[action]) {
    for (const [chord, bound] of bindings) {
      const strokes = chord.split(' ').map(encodeStroke);
      if (bound === wanted && strokes.every(Boolean)) return strokes.join('');
    }
  }
  return undefined;
}

/** For an action that Tandem cannot do without. */
export function keysFor(action: Action, configFolder: string): string {
  const keys = boundKeys(action, configFolder);
  if (keys) return keys;
  throw new TandemError('unavailable', missingKey(action, configFolder));
}

/** What is wrong with the user's `keybindings.json`, and how to mend it. */
export function keybindingsProblem(configFolder: string): string | undefined {
  const { flaw } = readBindings(configFolder);
  if (flaw) return `Claude Code ignores ${bindingsFile(configFolder)}, because ${flaw}. Mend it or remove it.`;
  const isBound = (action: Action): boolean => boundKeys(action, configFolder) !== undefined;
  const missing = (['editor', 'submit', 'cycleMode'] as const).find((action) => !isBound(action));
  if (missing) return missingKey(missing, configFolder);
  return isBound('interrupt') || isBound('cancel') ? undefined : missingKey('interrupt', configFolder);
}

function missingKey(action: Action, configFolder: string): string {
  return `Tandem needs a key for ${ACTIONS[action][0]}. Bind one, such as ctrl+y, in ${bindingsFile(configFolder)}.`;
}

function bindingsFile(configFolder: string): string {
  return join(configFolder, 'keybindings.json');
}

/** One block of the wrong shape makes Claude Code ignore the whole file, without a word, and use its default keys. */
function readBindings(configFolder: string): { blocks: Block[]; flaw?: string } {
  let file: unknown;
  try {
    file = JSON.parse(readFileSync(bindingsFile(configFolder), 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    return {
      blocks: [],
      flaw: hasCode(error, 'ENOENT') ? undefined : `it cannot be read as JSON (${messageOf(error)})`,
    };
  }
  const { bindings } = asFields(file);
  if (!Array.isArray(bindings)) return { blocks: [], flaw: 'it is not an object with a "bindings" list' };
  if (bindings.every(isBlock)) return { blocks: bindings };
  const place = bindings.findIndex((block) => !isBlock(block)) + 1;
  return { blocks: [], flaw: `block ${place} needs a "context" and "bindings" from keys to an action's name or null` };
}

function isBlock(block: unknown): block is Block {
  const { context, bindings } = asFields(block);
  const isAction = (action: unknown): boolean => action === null || typeof action === 'string';
  return typeof context === 'string' && isRecord(bindings) && Object.values(bindings).every(isAction);
}

function userBindings(blocks: Block[], contexts: string[]): Block['bindings'] {
  return Object.fromEntries(
    contexts
      .flatMap((wanted) => blocks.filter(({ context }) => context === wanted))
      .flatMap(({ bindings }) => Object.entries(bindings))
      .map(([chord, action]) => [normalise(chord), action]),
  );
}

function normalise(chord: string): string {
  const lower = chord.toLowerCase().trim().replace(/\s+/g, ' ');
  return lower
    .replaceAll('control+', 'ctrl+')
    .replaceAll('return', 'enter')
    .replace(/\besc\b/g, 'escape')
    .replace(/(meta|option|opt)\+/g, 'alt+');
}

/** As a terminal sends a stroke: the old way where there is one, and otherwise as `CSI code ; modifiers u`. */
export function encodeStroke(stroke: string): string | undefined {
  if (stroke === 'enter') return KEYS.enter;
  if (stroke === 'escape') return KEYS.escape;
  if (stroke === 'shift+tab') return KEYS.shiftTab;
  if (/^ctrl\+[a-z_]$/.test(stroke)) return String.fromCharCode(stroke.charCodeAt(5) & 0x1f);
  const modifiers = stroke.split('+');
  const key = modifiers.pop() ?? '';
  const code = { enter: 13, tab: 9, space: 32 }[key] ?? (key.length === 1 ? key.charCodeAt(0) : undefined);
  if (code === undefined) return undefined;
  if (modifiers.length === 0) return String.fromCharCode(code);
  const bits = modifiers.map((name) => ({ shift: 1, alt: 2, ctrl: 4 })[name] ?? 8);
  return `\x1b[${code};${bits.reduce((sum, bit) => sum + bit, 1)}u`;
}
