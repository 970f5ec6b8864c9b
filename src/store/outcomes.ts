import { appendFileSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readLines } from '../claude/transcript/file/lines.ts';
import { makePrivateFolder, parseJsonIfAny, statePath } from '../lib/files.ts';
import type { SessionEvent } from '../model/events.ts';
import { cutOff, type LastTurn, lostWithHost } from '../model/outcomes.ts';
import { readFormat1Outcomes } from './format-1.ts';
import { forgetRecord, type RecordKeeper, type SessionRecord } from './session-record.ts';

// What no transcript has: what came of a card, a message that Claude never got, text and errors that it never recorded.

const FORMAT_VERSION = 2;

const version = z.literal(FORMAT_VERSION);
const storedOutcome = z.object({
  version,
  event: z.custom<SessionEvent>((event) => z.object({ type: z.string() }).safeParse(event).success),
  /** The outcome is shown after the call with this id. Without one, it is shown at its time. */
  place: z.optional(z.string()),
  /** In milliseconds since the epoch. */
  at: z.number(),
  /** Its number in the event log of the host that stored it. */
  source: z.optional(z.object({ feedId: z.string(), number: z.number() })),
});

export type Outcome = Omit<z.infer<typeof storedOutcome>, 'version'>;

/** Oldest first. A broken line costs only itself. */
export function readOutcomes(sessionId: string): Outcome[] {
  const lines = Array.from(readLines(outcomesFile(sessionId)), ({ bytes }) => parseJsonIfAny(String(bytes)));
  const stored = lines.flatMap((line) => storedOutcome.safeParse(line).data ?? []);
  return [...readFormat1Outcomes(format1File(sessionId)), ...stored];
}

export function storeOutcome(sessionId: string, outcome: Outcome): void {
  makePrivateFolder(statePath('outcomes'));
  // The first newline ends a line that a full disk has cut short.
  const line = `\n${JSON.stringify({ version: FORMAT_VERSION, ...outcome })}\n`;
  appendFileSync(outcomesFile(sessionId), line, { mode: 0o600 });
}

/** How the last turn ended, for a session that has no host. */
export function lastTurnOf({ work, lastTurn }: SessionRecord): LastTurn | undefined {
  if (!work || work.isTold) return lastTurn;
  return { outcome: { error: cutOff(work.activity) }, unsent: work.messages.map(lostWithHost) };
}

/** For a session whose host has gone: what came of the work that it left. */
export function outcomesOfLeftWork(record: SessionRecord): Outcome[] {
  const turn = record.work && !record.work.isTold && lastTurnOf(record);
  if (!turn) return [];
  const lost = turn.unsent.map((message): SessionEvent => ({ type: 'message', message }));
  const end: SessionEvent = { type: 'turn-end', outcome: turn.outcome, messageIds: [] };
  return [end, ...lost].map((event) => ({ event, at: Date.now() }));
}

/** Makes history of what was cut off. Nothing of it is ever sent. */
export function settleLeftWork(sessionId: string, record: RecordKeeper): void {
  for (const outcome of outcomesOfLeftWork(record.current)) storeOutcome(sessionId, outcome);
  record.save({ lastTurn: lastTurnOf(record.current), work: undefined });
}

/** Removes all that Tandem has stored of a session. */
export function forgetSession(sessionId: string): void {
  forgetRecord(sessionId);
  for (const file of [outcomesFile, format1File]) rmSync(file(sessionId), { force: true });
}

function format1File(sessionId: string): string {
  return statePath('outcomes', `${sessionId}.json`);
}

function outcomesFile(sessionId: string): string {
  return statePath('outcomes', `${sessionId}.jsonl`);
}
