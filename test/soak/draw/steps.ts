import { Dice, type Distribution } from './dice.ts';
import { MEASURED } from './measured.ts';
import { drawTerminalSize, type Setup, type TerminalSize } from './setup.ts';

export interface Size {
  lines: number;
  characters: number;
}

export type Mode = 'default' | 'acceptEdits' | 'auto' | 'plan';
export type PromptKind = 'plain' | 'indented' | 'backslash' | 'shell' | 'path' | 'slash' | 'scripts';
export type BackgroundKind = 'background command' | 'subagent' | 'workflow';
export type CallKind = 'read' | 'write' | 'command' | 'endless command' | 'question' | 'plan' | BackgroundKind;

export interface CallShape {
  kind: CallKind;
  /** How long the stream is silent after it. */
  pauseMs: number;
  allows: boolean;
  /** Which option answers a question. */
  pick: number;
  answeredBy: 'editor' | 'permit';
  answerAfterMs: number;
}

export interface MessageShape {
  thinks: boolean;
  text?: Size;
  calls: CallShape[];
  textAfter?: Size;
  /** The size of the model's deltas, which cut its lines anywhere. */
  deltaLength: number;
  /** A stream fails after its last call, or else in mid-text. A refused request has no stream. */
  fault?: 'lost connection' | 'overload' | 'refused request';
}

/** What makes Claude begin a turn of its own. */
export interface Wake {
  by: BackgroundKind | 'schedule';
  /** Whether the work may end while the turn that began it still runs. */
  isEarly: boolean;
  /** What a subagent or a workflow's agent says. */
  agent: MessageShape[];
  messages: MessageShape[];
}

export interface Disruption {
  act: 'cancel' | 'kill claude' | 'kill host';
  /** Where the turn never gets there, its end stands in. */
  after: 'prompt' | 'text' | 'card' | 'command' | 'last message';
  delayMs: number;
  /** Whether the turn is held open for it. If not, it races with the turn's end. */
  held: boolean;
}

/** One turn: what the user does, and what the model answers. */
export interface Step {
  mode: Mode;
  /** The size of the attached terminal, if there is one. */
  terminal?: TerminalSize;
  prompt: Size & { kind: PromptKind };
  messages: MessageShape[];
  wake?: Wake;
  disruption?: Disruption;
}

/** Pauses are halved and capped to save time. Between blocks, two in five still pass 0.6 s, and one in nine 2 s. */
const PAUSE_SCALE = 0.5;
const LONGEST_PAUSE_MS = 2600;

const SHORT: Size = { lines: 2, characters: 40 };
export const SHORT_REPLY: MessageShape = { thinks: false, text: SHORT, calls: [], deltaLength: 100 };

/** Shows that a session has recovered. */
export function plainStep(mode: Mode): Step {
  return { mode, prompt: { ...SHORT, kind: 'plain' }, messages: [SHORT_REPLY] };
}

/** The same seed gives the same steps, and a shorter session is the start of a longer one. */
export function drawSteps(seed: number, session: number, count: number, setup: Setup): Step[] {
  let mode: Mode = setup.defaultMode === 'plan' ? 'default' : (setup.defaultMode ?? 'default');
  let { terminal } = setup;
  return Array.from({ length: count }, (_, index) => {
    const dice = new Dice(`${seed}/${session}/${index + 1}`);
    if (dice.chance(0.15)) mode = dice.weighted({ default: 3, acceptEdits: 1, auto: 2 });
    if (terminal && dice.chance(0.15)) terminal = drawTerminalSize(dice);
    return { ...drawStep(dice, dice.chance(0.04) ? 'plan' : mode), terminal };
  });
}

function drawStep(dice: Dice, mode: Mode): Step {
  const kinds = { plain: 6, indented: 1, backslash: 1, shell: 1, path: 1, slash: 1, scripts: 1 };
  const prompt = { ...drawSize(dice, MEASURED.prompt), kind: dice.weighted(kinds) };
  // Claude adds no reminder to a prompt that begins with a slash, so the model would not learn where its plan goes.
  if (mode === 'plan' && prompt.kind === 'path') prompt.kind = 'plain';
  const wake = mode !== 'plan' && dice.chance(0.1) ? drawWake(dice) : undefined;
  const firstKind = mode === 'plan' ? 'plan' : wake?.by;
  // A real turn has five messages at the median. More of the same would cost time and show nothing new.
  const messages =
    firstKind && firstKind !== 'schedule'
      ? [withCalls(dice, [firstKind]), lastMessage(dice)]
      : drawMessages(dice, dice.chance(0.05) ? 2 : dice.between(0, 1));

  // What follows an error or a cancel matters most to a turn that Claude begins, so those get more of both.
  if (dice.chance(wake ? 0.3 : 0.08))
    dice.oneOf(messages).fault = dice.weighted({ 'lost connection': 2, overload: 2, 'refused request': 1 });
  const disruption = dice.chance(wake ? 0.3 : 0.12) ? drawDisruption(dice) : undefined;
  const command = messages.flatMap(({ calls }) => calls).find(({ kind }) => kind === 'command');
  if (command && disruption?.after === 'command') Object.assign(command, { kind: 'endless command', allows: true });
  return { mode, prompt, messages, wake, disruption };
}

function drawWake(dice: Dice): Wake {
  const by = dice.weighted({ 'background command': 2, subagent: 3, workflow: 2, schedule: 2 });
  const hasAgent = by === 'subagent' || by === 'workflow';
  return {
    by,
    isEarly: by !== 'schedule' && dice.chance(0.3),
    agent: hasAgent ? [withCalls(dice, drawKinds(dice, { read: 1, command: 4 })), SHORT_REPLY] : [],
    messages: drawMessages(dice, dice.oneOf([0, 0, 1])),
  };
}

function drawDisruption(dice: Dice): Disruption {
  return {
    act: dice.weighted({ cancel: 8, 'kill claude': 1, 'kill host': 1 }),
    after: dice.oneOf(['prompt', 'text', 'card', 'command', 'last message']),
    delayMs: dice.between(0, dice.oneOf([0, 40, 400])),
    held: dice.chance(0.5),
  };
}

function drawMessages(dice: Dice, rounds: number) {
  const round = () => {
    const kinds = drawKinds(dice, { read: 3, write: 2, command: 4 });
    // Each real question was the last block of its message.
    return withCalls(dice, dice.chance(0.2) ? [...kinds.slice(1), 'question'] : kinds);
  };
  return [...Array.from({ length: rounds }, round), lastMessage(dice)];
}

function drawKinds<Kind extends CallKind>(dice: Dice, weights: Record<Kind, number>) {
  return Array.from({ length: dice.from(MEASURED.callsInMessage) }, () => dice.weighted(weights));
}

function withCalls(dice: Dice, kinds: CallKind[]): MessageShape {
  const endsMessage = kinds.includes('question') || kinds.includes('plan');
  // The measured messages have no text after a call, but nothing forbids it.
  const textAfter = !endsMessage && dice.chance(0.1) ? drawSize(dice, MEASURED.textBeforeCall) : undefined;
  return {
    thinks: dice.chance(MEASURED.hasThinking),
    text: endsMessage || dice.chance(MEASURED.hasTextBeforeCall) ? drawSize(dice, MEASURED.textBeforeCall) : undefined,
    calls: kinds.map((kind, index) => drawCall(dice, kind, !textAfter && index === kinds.length - 1)),
    textAfter,
    deltaLength: dice.between(20, 400),
  };
}

function drawCall(dice: Dice, kind: CallKind, isLastBlock: boolean): CallShape {
  const measuredMs = Math.round(dice.from(MEASURED.msFromCallToNextBlock) * PAUSE_SCALE);
  return {
    kind,
    // After its last block a stream stays open for Auto mode's verdict.
    pauseMs: isLastBlock && dice.chance(0.8) ? dice.oneOf([0, 0, 30]) : Math.min(measuredMs, LONGEST_PAUSE_MS),
    allows: (kind !== 'write' && kind !== 'command') || dice.chance(0.7),
    pick: dice.between(0, 2),
    answeredBy: dice.weighted({ editor: 9, permit: 1 }),
    answerAfterMs: dice.chance(0.15) ? dice.between(0, 1500) : 0,
  };
}

function lastMessage(dice: Dice): MessageShape {
  const text = drawSize(dice, MEASURED.lastText);
  return { thinks: dice.chance(0.5), text, calls: [], deltaLength: dice.between(20, 400) };
}

function drawSize(dice: Dice, { lines, characters }: Record<keyof Size, Distribution>): Size {
  return { lines: dice.from(lines), characters: dice.from(characters) };
}
