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

/** Who acts on a session beside its editor, and then one habit each of the person, the editor and the hooks. */
export const CAST = ['person', 'script', 'hooks', 'mod', 'wandering', 'steering', 'blocking'] as const;

/** What a run allows its sessions. */
export interface Choices {
  cast: readonly (typeof CAST)[number][];
  /** Whether Claude Code loads mods. By default it does in two sessions of three. */
  mods?: boolean;
}

export type Setup = ReturnType<typeof drawSetup>;

/** One user: their editor, login and settings, and who else acts on their session. */
export function drawSetup(seed: number, session: number, { cast, mods = session % 3 !== 0 }: Choices) {
  const dice = new Dice(`${seed}/${session}`);
  const has = (who: Choices['cast'][number], share: number) => dice.chance(share) && cast.includes(who);
  const person = has('person', 0.7);
  const hooks = has('hooks', 0.6);
  const common = {
    mods,
    person,
    script: has('script', 0.85),
    hooks,
    mod: has('mod', 0.5) && mods,
    wandering: person && cast.includes('wandering'),
    steering: cast.includes('steering'),
    blocking: hooks && cast.includes('blocking'),
    editor: dice.oneOf(['zed', 'bare']),
    subscription: dice.chance(0.5),
    renderer: dice.oneOf([undefined, 'default', 'fullscreen']),
    // Far more than in real use, as the spinner costs a long run much of its time.
    reducedMotion: dice.chance(0.9),
  };
  // The person reads the screen and knows only the usual keys.
  const usual = { defaultMode: undefined, screenReader: false, vim: false, keybindings: 'none' } as const;
  if (person) return { ...common, ...usual, terminal: drawTerminalSize(dice, person) };
  return {
    ...common,
    defaultMode: dice.oneOf([undefined, 'default', 'acceptEdits', 'plan']),
    screenReader: dice.chance(0.3),
    vim: dice.chance(0.4),
    keybindings: dice.oneOf(Object.keys(KEYBINDINGS) as (keyof typeof KEYBINDINGS)[]),
    terminal: dice.chance(0.5) ? drawTerminalSize(dice, person) : undefined,
  };
}

export function drawTerminalSize(dice: Dice, isRead: boolean): TerminalSize {
  const [cols, rows] = dice.oneOf(TERMINAL_SIZES.filter(([cols, rows]) => !isRead || (cols >= 80 && rows >= 24)));
  return { cols, rows };
}

export function keybindingsFile({ keybindings }: Setup) {
  return keybindings === 'none' ? undefined : { bindings: KEYBINDINGS[keybindings] };
}
