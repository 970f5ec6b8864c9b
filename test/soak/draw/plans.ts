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
export type CallKind = 'read' | 'write' | 'command' | 'slow command' | 'question' | "mod's question" | 'plan';
/** `steering` is the editor's way into a running turn, and a `draft` is the person's, sent when the round is over. */
export type Writer = 'editor' | 'steering' | 'script' | 'person' | 'draft';
/** `race` is the editor and `tandem permit` at once, with different answers. */
export type Answerer = 'editor' | 'permit' | 'race' | 'person' | 'hook';

export interface Timing {
  /** Where the round never gets there, the end of its first answer stands in. */
  after: 'start' | 'request' | 'text' | 'card' | 'command' | 'last message' | 'wandering';
  delayMs: number;
}

export interface CallShape {
  kind: CallKind | BackgroundKind;
  /** How long the stream is silent after it. */
  pauseMs: number;
  allows: boolean;
  /** Which option answers a question. */
  pick: number;
  answeredBy: Answerer;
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

export interface PromptShape extends Size, Timing {
  kind: PromptKind;
  writer: Writer;
  /** Whether the user's UserPromptSubmit hook blocks it. */
  isBlocked: boolean;
  /** What the model answers, until a newer prompt reaches it. */
  replies: MessageShape[];
}

/** What makes Claude begin a turn of its own. */
export interface Wake {
  by: BackgroundKind | 'schedule';
  /** Whether the work may end while the turn that began it still runs. */
  isEarly: boolean;
  /** What a subagent or a workflow's agent says. */
  agent: MessageShape[];
  replies: MessageShape[];
}

export type Disruption = 'cancel' | 'tandem cancel' | 'Esc' | 'kill claude' | 'kill host';

/** One round: what everybody does at once to an idle session, and what the model answers. */
export interface Plan {
  mode: Mode;
  /** The size of the attached terminal, if there is one. */
  terminal?: TerminalSize;
  prompts: PromptShape[];
  /** What the person opens and leaves open. */
  wandersTo?: '/help' | '/model' | '/status' | 'subagent';
  /** Where the model's stream stands still until everybody has acted. Otherwise they race with its end. */
  holdsAt?: 'request' | 'last message';
  stopHookBlocks?: boolean;
  wake?: Wake;
  disruption?: Timing & { act: Disruption };
}

/** Pauses are halved and capped to save time. Between blocks, two in five still pass 0.6 s, and one in nine 2 s. */
const PAUSE_SCALE = 0.5;
const LONGEST_PAUSE_MS = 2600;

const SHORT: Size = { lines: 2, characters: 40 };
const AT_ONCE: Timing = { after: 'start', delayMs: 0 };
export const SHORT_REPLY: MessageShape = { thinks: false, text: SHORT, calls: [], deltaLength: 100 };

/** One undisturbed turn. Its request shows what Claude has kept of all that came before. */
export function plainPlan(mode: Mode): Plan {
  return { mode, prompts: [{ ...SHORT, ...AT_ONCE, kind: 'plain', writer: 'editor', isBlocked: false, replies: [] }] };
}

/** A session's rounds, without end. The same seed gives the same ones. */
export function* drawPlans(seed: number, session: number, setup: Setup): Generator<[number, Plan]> {
  let mode: Mode = setup.defaultMode === 'plan' ? 'default' : (setup.defaultMode ?? 'default');
  let { terminal } = setup;
  for (let number = 1; ; number++) {
    const dice = new Dice(`${seed}/${session}/${number}`);
    if (dice.chance(0.15)) mode = dice.weighted({ default: 3, acceptEdits: 1, auto: 2 });
    if (terminal && dice.chance(0.15)) terminal = drawTerminalSize(dice, setup.person);
    yield [number, { ...new Planner(dice, setup).draw(mode), terminal }];
  }
}

class Planner {
  /** Whether the person is free to type prompts and answer dialogs. */
  private isPersonFree: boolean;

  constructor(
    private readonly dice: Dice,
    private readonly setup: Setup,
  ) {
    this.isPersonFree = setup.person;
  }

  draw(mode: Mode): Plan {
    const { dice, setup } = this;
    const away = setup.wandering ? 2 : 0;
    const kind = dice.weighted({ crowd: 22, wake: 4, plan: 1, kill: 1, panel: away, subagent: away });
    if (kind === 'crowd') return this.troubled({ mode, prompts: this.crowd() }, 0.2);
    // What follows an error or a cancel matters most to a turn that Claude begins, so those get more of both.
    if (kind === 'wake') return this.troubled(this.waking(mode), 0.3);

    this.isPersonFree = false;
    if (kind === 'plan') {
      // Claude adds no reminder to a prompt that begins with a slash, so the model would not learn where its plan goes.
      const prompt = this.prompt(AT_ONCE, { kind: 'plain', replies: this.using('plan') });
      return this.troubled({ mode: 'plan', prompts: [prompt] }, 0.12);
    }
    if (kind === 'kill') {
      const queued = () => this.prompt({ after: 'request', delayMs: 0 }, { writer: 'script', replies: [] });
      const prompts = [this.prompt(AT_ONCE, { writer: 'editor' }), ...(setup.script ? [queued(), queued()] : [])];
      const disruption = { ...this.timing(), act: dice.oneOf(['kill claude', 'kill host']) };
      return { mode, prompts: prompts.slice(0, dice.between(1, 3)), holdsAt: this.hold(), disruption };
    }
    const later = this.prompt({ after: 'wandering', delayMs: 0 });
    if (kind === 'panel') return { mode, prompts: [later], wandersTo: dice.oneOf(['/help', '/model', '/status']) };
    const plan = this.waking(mode, 'subagent');
    return { ...plan, prompts: [...plan.prompts, later], wandersTo: 'subagent' };
  }

  private crowd() {
    const { dice, setup } = this;
    const hasDraft = setup.person && dice.chance(0.2);
    if (hasDraft) this.isPersonFree = false;
    const others = Array.from({ length: dice.oneOf([0, 1, 1, 2, 3]) }, () => this.prompt(this.timing()));
    const prompts = [this.prompt(AT_ONCE), ...others];
    const blocked = dice.oneOf(prompts);
    // Claude puts a blocked prompt back into the box, where the person would type on behind it.
    const typesAgain = prompts.some((other) => other !== blocked && other.writer === 'person');
    blocked.isBlocked = dice.chance(0.12) && setup.blocking && !(blocked.writer === 'person' && typesAgain);
    return hasDraft ? [...prompts, this.prompt(this.timing(), { writer: 'draft', replies: [] })] : prompts;
  }

  private waking(mode: Mode, only?: Wake['by']): Plan {
    const { dice } = this;
    const by = only ?? dice.weighted({ 'background command': 2, subagent: 3, workflow: 2, schedule: 2 });
    const hasAgent = by === 'subagent' || by === 'workflow';
    const wake = {
      by,
      isEarly: !only && by !== 'schedule' && dice.chance(0.3),
      agent: hasAgent ? [this.withCalls(this.kinds({ read: 1, command: 4 }))] : [],
      replies: this.replies(),
    };
    return { mode, wake, prompts: [this.prompt(AT_ONCE, by === 'schedule' ? {} : { replies: this.using(by) })] };
  }

  /** Adds a fault of the API's, a cancel, or a Stop hook that blocks. */
  private troubled(plan: Plan, share: number): Plan {
    const { dice, setup } = this;
    const replies = plan.prompts[0]?.replies ?? [];
    const holdsAt = this.hold();
    const hasFault = dice.chance(share / 2);
    if (hasFault)
      dice.oneOf(replies).fault = dice.weighted({ 'lost connection': 2, overload: 2, 'refused request': 1 });
    if (!dice.chance(share)) {
      const isSmooth = !hasFault && !plan.prompts.some(({ isBlocked }) => isBlocked);
      return { ...plan, holdsAt, stopHookBlocks: setup.hooks && isSmooth && dice.chance(0.1) };
    }
    const act = dice.weighted({ cancel: 3, 'tandem cancel': Number(setup.script), Esc: this.isPersonFree ? 2 : 0 });
    const disruption = { ...this.timing(), act };
    const command = replies.flatMap(({ calls }) => calls).find(({ kind }) => kind === 'command');
    if (command && disruption.after === 'command') Object.assign(command, { kind: 'slow command', allows: true });
    return { ...plan, holdsAt, disruption };
  }

  private hold() {
    return this.dice.oneOf([undefined, undefined, 'request', 'last message', 'last message']);
  }

  private timing(): Timing {
    const { dice } = this;
    const after = dice.oneOf(['start', 'request', 'text', 'text', 'card', 'command', 'last message']);
    return { after, delayMs: dice.between(0, dice.oneOf([0, 40, 400])) };
  }

  private prompt(timing: Timing, fixed: Partial<PromptShape> = {}): PromptShape {
    const { dice, setup } = this;
    const writers = {
      editor: 3,
      steering: setup.steering ? 2 : 0,
      script: setup.script ? 2 : 0,
      person: this.isPersonFree ? 5 : 0,
    };
    const writer = fixed.writer ?? dice.weighted(writers);
    const kinds = { plain: 6, indented: 1, backslash: 1, shell: 1, path: 1, slash: 1, scripts: 1 };
    const words =
      writer === 'person' || writer === 'draft'
        ? ({ kind: 'plain', lines: writer === 'draft' ? dice.oneOf([1, 5]) : 1, characters: 24 } as const)
        : { kind: dice.weighted(kinds), ...this.sometimes(MEASURED.prompt) };
    return { ...timing, ...words, writer, isBlocked: false, replies: this.replies(), ...fixed };
  }

  /** A real turn has five messages at the median. More of the same would cost time and show nothing new. */
  private replies() {
    const { dice, setup } = this;
    if (dice.chance(0.7)) return [this.lastMessage()];
    const kinds: CallKind[] = this.kinds({ read: 3, write: 2, command: 4, 'slow command': 1 });
    const question = dice.oneOf<CallKind | undefined>([
      undefined,
      undefined,
      undefined,
      'question',
      setup.mod ? "mod's question" : undefined,
    ]);
    // Each real question was the last block of its message.
    return [this.withCalls(question ? [...kinds.slice(1), question] : kinds), this.lastMessage()];
  }

  private using(kind: CallShape['kind']) {
    return [this.withCalls([kind]), this.lastMessage()];
  }

  private kinds<Kind extends CallKind>(weights: Record<Kind, number>) {
    return Array.from({ length: this.dice.from(MEASURED.callsInMessage) }, () => this.dice.weighted(weights));
  }

  private withCalls(kinds: CallShape['kind'][]): MessageShape {
    const { dice } = this;
    const endsMessage = kinds.includes('question') || kinds.includes('plan');
    // The measured messages have no text after a call, but nothing forbids it.
    const textAfter = !endsMessage && dice.chance(0.1) ? this.size(MEASURED.textBeforeCall) : undefined;
    return {
      thinks: dice.chance(MEASURED.hasThinking),
      text: endsMessage || dice.chance(MEASURED.hasTextBeforeCall) ? this.size(MEASURED.textBeforeCall) : undefined,
      calls: kinds.map((kind, index) => this.call(kind, !textAfter && index === kinds.length - 1)),
      textAfter,
      deltaLength: dice.between(20, 400),
    };
  }

  private call(kind: CallShape['kind'], isLastBlock: boolean): CallShape {
    const { dice, setup } = this;
    const measuredMs = Math.round(dice.from(MEASURED.msFromCallToNextBlock) * PAUSE_SCALE);
    const isCommand = kind === 'command' || kind === 'slow command';
    const isQuestion = kind === 'question' || kind === "mod's question";
    const answeredBy = dice.weighted({
      editor: 6,
      permit: Number(setup.script),
      race: Number(setup.script && (kind === 'command' || isQuestion)),
      person: this.isPersonFree && (isCommand || isQuestion) ? 5 : 0,
      hook: setup.hooks && isCommand ? 3 : 0,
    });
    // A refusal in the terminal ends the turn, as Esc does.
    const mayRefuse = (kind === 'write' || kind === 'command') && answeredBy !== 'person' && answeredBy !== 'hook';
    return {
      kind,
      // After its last block a stream stays open for Auto mode's verdict.
      pauseMs: isLastBlock && dice.chance(0.8) ? dice.oneOf([0, 0, 30]) : Math.min(measuredMs, LONGEST_PAUSE_MS),
      allows: !mayRefuse || dice.chance(0.7),
      pick: dice.between(0, 2),
      answeredBy,
      answerAfterMs: dice.chance(0.15) ? dice.between(0, 1500) : 0,
    };
  }

  private lastMessage(): MessageShape {
    const { dice } = this;
    return {
      thinks: dice.chance(0.5),
      text: this.sometimes(MEASURED.lastText),
      calls: [],
      deltaLength: dice.between(20, 400),
    };
  }

  /** A text of real length is dear to draw, and to send again with each later request. */
  private sometimes(measured: Record<keyof Size, Distribution>) {
    return this.dice.chance(0.3) ? this.size(measured) : SHORT;
  }

  private size({ lines, characters }: Record<keyof Size, Distribution>): Size {
    return { lines: this.dice.from(lines), characters: this.dice.from(characters) };
  }
}
