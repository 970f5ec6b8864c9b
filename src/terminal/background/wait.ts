import { connectHost } from '../../host/client/connect.ts';
import { liveEntry, type SessionEntry, sessionEntry } from '../../host/client/listing.ts';
import { liveSessionIds } from '../../host/registry.ts';
import { hasCode, TandemError } from '../../lib/errors.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { printable, printableJson } from '../../lib/text.ts';
import { describeUnsent, problemOfTurn } from '../../model/outcomes.ts';
import { pendingWork } from '../../model/session.ts';
import { describeSpent, spentFields } from '../../model/tokens.ts';
import { heldElsewhere } from '../../store/history.ts';
import { cardEntry, cardListing } from '../cards/card-entry.ts';
import { inline } from '../cards/card-text.ts';
import { findSession } from '../sessions/find-session.ts';
import { messageWanted } from '../sessions/listings.ts';
import { sessionLabel } from '../sessions/session-rows.ts';
import type { ExitCode } from '../tty/exit.ts';
import { deadlineIn, EXIT, weightiest } from '../tty/exit.ts';
import { refuseOwnSession } from './unattended.ts';

export interface WaitFlags {
  any?: boolean;
  /** In milliseconds. */
  timeout?: number;
  json?: boolean;
  quiet?: boolean;
}

/** `tandem wait`. Gives the exit code. */
export async function wait(operands: string[], { any, timeout, json, quiet }: WaitFlags): Promise<ExitCode> {
  const named = await sessionsMeant(operands);
  const ids = [...named.keys()];
  const lifetime = new Lifetime();
  const deadline = deadlineIn(timeout);
  const isEnough = (all: SessionEntry[]): boolean => (any ? all.some(isSettled) : all.every(isSettled));

  let sessions = await Promise.all(ids.map(sessionEntry));
  try {
    // A session that was ready may be at work again by the time that the last is, so all are looked at anew.
    for (let isLate = false; !isEnough(sessions) && !isLate; ) {
      const settling = sessions.filter((session) => !isSettled(session)).map(({ id }) => settled(id, lifetime));
      const woken = await Promise.race([any ? Promise.race(settling) : Promise.all(settling), deadline]);
      isLate = woken === 'late';
      // What woke it counts, even if that session has been given more to do since.
      const known = any && woken !== 'late' ? [woken].flat() : [];
      sessions = await Promise.all(ids.map((id) => known.find((each) => each.id === id) ?? sessionEntry(id)));
    }
  } finally {
    await lifetime.end();
  }

  const ready = sessions.filter(isSettled);
  // A loop takes one at a time, and then the exit code is that one's.
  const reported = any && ready.length > 0 ? ready.slice(0, quiet ? 1 : undefined) : sessions;
  if (json) console.log(printableJson(reported.map(jsonEntry), 2));
  if (quiet) for (const { id } of reported.filter(isSettled)) console.log(printable(named.get(id) ?? id));
  for (const session of reported) report(session, json || quiet);
  return weightiest(reported.map(exitCodeOf));
}

/** Each session's id, with the word that named it. */
async function sessionsMeant(operands: string[]): Promise<Map<string, string>> {
  const live = operands.length > 0 ? [] : liveSessionIds().filter((id) => id !== process.env.TANDEM_SESSION);
  const named = new Map(live.map((id) => [id, id]));
  for (const operand of operands) named.set(await findSession(operand, 'any'), operand);
  if (named.size === 0)
    throw new TandemError('not-found', 'There is no live session. "tandem ls --all" lists ended ones.');
  for (const id of named.keys()) refuseOwnSession(id);
  return named;
}

/** The host answers when it happens. A host that ends has settled too. */
async function settled(id: string, lifetime: Lifetime): Promise<SessionEntry> {
  try {
    const host = await connectHost(id);
    lifetime.onEnd(() => host.close());
    return liveEntry(await host.call('settled'));
  } catch (error) {
    if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
    return sessionEntry(id);
  }
}

function isSettled({ state }: SessionEntry): boolean {
  return state !== 'working';
}

function problemIn({ id, state, pid, lastTurn }: SessionEntry): string | undefined {
  if (pid && state === 'elsewhere') return heldElsewhere(pid, id).message;
  return state === 'ended' || state === 'idle' ? problemOfTurn(lastTurn) : undefined;
}

function exitCodeOf(session: SessionEntry): ExitCode {
  if (session.state === 'working') return EXIT.timedOut;
  if (session.state === 'waiting') return EXIT.needsPerson;
  return problemIn(session) ? EXIT.failed : EXIT.done;
}

function jsonEntry(session: SessionEntry): Record<string, unknown> {
  const { id, name = null, state, live } = session;
  const cards = live?.cards.map((card) => cardEntry(live, card)) ?? [];
  const problem = problemIn(session) ?? null;
  const unsent = problem ? (session.lastTurn?.unsent.map(({ text }) => text) ?? []) : [];
  return {
    id,
    name,
    state,
    cards,
    problem,
    unsent,
    pending: live ? pendingWork(live) : [],
    ...spentFields(session.spent),
  };
}

function report(session: SessionEntry, isQuiet = false): void {
  const problem = problemIn(session);
  const lines = [problem, ...(session.lastTurn?.unsent ?? []).map(describeUnsent)];
  if (problem) console.error(`tandem: ${sessionLabel(session)} did not finish. ${printable(lines.join('\n'))}`);
  else if (!isQuiet) console.log(`${sessionLabel(session)} ${standing(session)}`);
  if (!isQuiet && session.spent?.tokens)
    console.error(`${sessionLabel(session)} has used ${describeSpent(session.spent)}.`);
}

function standing({ state, live }: SessionEntry): string {
  if (!live) return 'has ended.';
  if (state === 'working') return 'is still working.';
  if (state === 'waiting')
    return ['needs you.', ...live.cards.map((card) => cardListing(live, card)), ...messageWanted(live)].join('\n\n');
  const running = pendingWork(live).map(inline).join('; ');
  return running ? `is idle. Still running in the background: ${running}` : 'is idle.';
}
