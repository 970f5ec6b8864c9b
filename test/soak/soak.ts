import { Fault, type FaultKind } from './checks/fault.ts';
import { drawPlans } from './draw/plans.ts';
import { type Choices, drawSetup } from './draw/setup.ts';
import { type Failure, Sitting } from './play/sitting.ts';
import type { Round } from './record.ts';
import { Tally } from './tally.ts';

/** A longer conversation makes each request dearer, and a shorter one spends more on starting Claude. */
const TURNS_IN_A_SESSION = 75;

/** Some rounds of one session, counted from 1. It ends with the last of them, or when it has had its turns. */
export interface Stretch {
  session: number;
  first: number;
  last?: number;
  turns?: number;
}

export interface SoakOptions extends Choices {
  seed: number;
  stretches: Stretch[];
  /** How many sessions run at once. */
  atOnce: number;
  /** The path of `bin/tandem.js`. */
  tandem: string;
  /** Added to each of Tandem's time limits. */
  slackMs: number;
  ignored?: readonly FaultKind[];
  /** Whether the other sessions go on after a fault. */
  keepGoing?: boolean;
  onProgress?(turns: number): void;
  onFinding?(finding: Finding): void;
}

export interface Finding {
  kind: string;
  /** What went wrong and where. */
  summary: string;
  /** The value of `--only` that plays it again. */
  only: string;
  /** The session's settings, timeline and logs. */
  details: string;
}

/** Shares turns among sessions, of which at least `atOnce` are needed to keep that many running. */
export function shareOut(turns: number, atOnce: number): Stretch[] {
  const sessions = Math.min(turns, Math.max(atOnce, Math.ceil(turns / TURNS_IN_A_SESSION)));
  return Array.from({ length: sessions }, (_, index) => ({
    session: index + 1,
    first: 1,
    turns: Math.ceil((turns - index) / sessions),
  }));
}

/** Plays seeded random rounds on the real Claude Code. */
export async function soak(options: SoakOptions) {
  const { seed, stretches, atOnce, tandem, slackMs, ignored = [], keepGoing } = options;
  const tally = new Tally();
  const findings: Finding[] = [];
  const isStopping = () => findings.length > 0 && !keepGoing;

  const play = async ({ session, first, last = Infinity, turns = Infinity }: Stretch) => {
    const setup = drawSetup(seed, session, options);
    const own = new Tally();
    let reached = first;
    function* plans() {
      for (const entry of drawPlans(seed, session, setup)) {
        if (entry[0] > last || own.turns >= turns || isStopping()) return;
        if (entry[0] < first) continue;
        reached = entry[0];
        yield entry;
      }
    }
    const onRound = (round: Round) => {
      for (const each of [own, tally]) each.addRound(round);
      options.onProgress?.(tally.turns);
    };
    tally.addSession(setup);
    const failure = await new Sitting({ setup, plans: plans(), tandem, slackMs, ignored, onRound }).run();
    if (!failure) return;

    // A round's trouble often begins in the one before it.
    const only = `${session}:${failure.round === undefined ? first : Math.max(first, reached - 1)}-${reached}`;
    const details = `Setup: ${JSON.stringify(setup)}\n${failure.evidence}`;
    const finding = { ...summarize(failure, `Session ${session}, mods ${setup.mods ? 'on' : 'off'}`), only, details };
    findings.push(finding);
    options.onFinding?.(finding);
  };

  const waiting = [...stretches];
  const lane = async () => {
    for (let next = waiting.shift(); next && !isStopping(); next = waiting.shift()) await play(next);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return { tally, findings };
}

function summarize({ error, round }: Failure, session: string) {
  const what = error instanceof Fault ? error.message : error instanceof Error ? error.stack : error;
  return {
    kind: error instanceof Fault ? error.kind : 'error',
    summary: `${session}, ${round === undefined ? 'at its end' : `round ${round}`}. ${what}`,
  };
}
