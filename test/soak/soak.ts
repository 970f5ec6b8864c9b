import { Fault } from './checks/fault.ts';
import { drawSetup } from './draw/setup.ts';
import { drawSteps, type Step } from './draw/steps.ts';
import { type Failure, Sitting } from './play/sitting.ts';
import { Tally } from './tally.ts';

/** A longer conversation makes each request dearer, and a shorter one spends more on starting Claude. */
const TURNS_IN_A_SESSION = 40;

/** Some steps of one session, counted from 1. */
export interface Stretch {
  session: number;
  first: number;
  last: number;
}

export interface SoakOptions {
  seed: number;
  stretches: Stretch[];
  /** How many sessions run at once. */
  atOnce: number;
  /** The path of `bin/tandem.js`. */
  tandem: string;
  /** Added to each of Tandem's time limits. */
  slackMs: number;
  /** Whether the other sessions go on after a fault. */
  keepGoing?: boolean;
  onTurn?(turns: number): void;
  onFinding?(finding: Finding): void;
}

export interface Finding {
  kind: string;
  /** What went wrong and where, and the command that plays it again. */
  summary: string;
  /** The session's settings, its last steps and its logs. */
  details: string;
}

/** Shares turns among sessions, of which at least `atOnce` are needed to keep that many running. */
export function shareOut(turns: number, atOnce: number): Stretch[] {
  const sessions = Math.min(turns, Math.max(atOnce, Math.ceil(turns / TURNS_IN_A_SESSION)));
  return Array.from({ length: sessions }, (_, index) => ({
    session: index + 1,
    first: 1,
    last: Math.ceil((turns - index) / sessions),
  }));
}

/** Plays seeded random turns on the real Claude Code. */
export async function soak(options: SoakOptions) {
  const { seed, stretches, atOnce, tandem, slackMs, keepGoing } = options;
  const tally = new Tally();
  const findings: Finding[] = [];
  const stopping = new AbortController();
  const onTurn = () => {
    tally.count('turns');
    options.onTurn?.(tally.counts.get('turns') ?? 0);
  };

  const play = async ({ session, first, last }: Stretch) => {
    const setup = drawSetup(seed, session);
    const drawn = drawSteps(seed, session, last, setup);
    const steps = drawn.map((step, index): [number, Step] => [index + 1, step]).slice(first - 1);
    const sitting = new Sitting({ setup, steps, tandem, slackMs, signal: stopping.signal, onTurn });
    const failure = await sitting.run();
    tally.addSession(setup, sitting.author.turns, sitting.author.messages);
    tally.count('mode changes', sitting.modeChanges);
    if (!failure) return;

    const lastSteps = steps.filter(([number]) => number === failure.step || number === failure.step - 1);
    const facts = [
      `Setup: ${JSON.stringify(setup)}`,
      ...lastSteps.map(([n, step]) => `Step ${n}: ${JSON.stringify(step)}`),
    ];
    const finding = { ...summarize(seed, session, first, failure), details: [...facts, failure.evidence].join('\n') };
    findings.push(finding);
    options.onFinding?.(finding);
    if (!keepGoing) stopping.abort();
  };

  const waiting = [...stretches];
  const lane = async () => {
    for (let next = waiting.shift(); next && !stopping.signal.aborted; next = waiting.shift()) await play(next);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return { tally, findings };
}

function summarize(seed: number, session: number, first: number, { error, step }: Failure) {
  const what =
    error instanceof Fault || !(error instanceof Error) ? String(error).replace(/^Error: /, '') : error.stack;
  // A turn's trouble often begins in the one before it.
  const only = `${session}:${Math.max(first, step - 1)}-${Math.max(first, step)}`;
  return {
    kind: error instanceof Fault ? error.kind : 'error',
    summary: `Seed ${seed}, session ${session}, step ${step}. ${what}\n  npm run soak -- --seed ${seed} --only ${only}`,
  };
}
