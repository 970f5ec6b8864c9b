import { Dice } from './dice.ts';

export interface TerminalSize {
  cols: number;
  rows: number;
}

const TERMINAL_SIZES = [
  [80, 24],
  [80, 24],
  [120, 40],
  [200, 55],
  [100, 30],
  [60, 20],
  [45, 70],
  [40, 12],
  [80, 5],
] as const;

const KEYBINDINGS = {
  none: [],
  'Enter makes a new line': [{ context: 'Chat', bindings: { enter: 'chat:newline', 'ctrl+s': 'chat:submit' } }],
  'the editor on another key': [
    { context: 'Chat', bindings: { 'ctrl+g': null, 'ctrl+x ctrl+e': null, 'ctrl+y': 'chat:externalEditor' } },
  ],
  'Ctrl+C unbound': [{ context: 'Global', bindings: { 'ctrl+c': null } }],
};

export type Setup = ReturnType<typeof drawSetup>;

/** One user: their editor, login and settings, and whether they keep a terminal attached. */
export function drawSetup(seed: number, session: number) {
  const dice = new Dice(`${seed}/${session}`);
  return {
    editor: dice.oneOf(['zed', 'bare']),
    subscription: dice.chance(0.5),
    defaultMode: dice.oneOf([undefined, undefined, 'default', 'acceptEdits', 'plan']),
    screenReader: dice.chance(0.15),
    renderer: dice.oneOf([undefined, 'default', 'fullscreen']),
    vim: dice.chance(0.2),
    keybindings: dice.weighted<keyof typeof KEYBINDINGS>({
      none: 5,
      'Enter makes a new line': 1,
      'the editor on another key': 1,
      'Ctrl+C unbound': 1,
    }),
    terminal: dice.chance(0.35) ? drawTerminalSize(dice) : undefined,
    // Far more than in real use, as the spinner costs a long run much of its time.
    reducedMotion: dice.chance(0.7),
  };
}

export function drawTerminalSize(dice: Dice): TerminalSize {
  const [cols, rows] = dice.oneOf(TERMINAL_SIZES);
  return { cols, rows };
}

export function settingsFile({ defaultMode, screenReader, renderer, vim, reducedMotion }: Setup) {
  return {
    // The rule makes every command a card, whatever the mode.
    permissions: { defaultMode, ask: ['Bash'] },
    axScreenReader: screenReader || undefined,
    tui: renderer,
    prefersReducedMotion: reducedMotion,
    editorMode: vim ? 'vim' : undefined,
  };
}

export function keybindingsFile({ keybindings }: Setup) {
  return keybindings === 'none' ? undefined : { bindings: KEYBINDINGS[keybindings] };
}
