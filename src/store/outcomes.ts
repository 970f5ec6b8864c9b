import { appendFileSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readLines } from '../claude/transcript/file/lines.ts';
import { makePrivateFolder, parseJsonIfAny, readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import type { SessionEvent } from '../model/events.ts';
import type { Message } from '../model/messages.ts';
import { HOST_DIED, lostWithHost } from '../model/outcomes.ts';
import { lastTurnFile } from './last-turn.ts';

// What no transcript has: what came of a card, a message that Claude never got, text and errors that it never recorded.

const FORMAT_VERSION = 2;

const version = z.literal(FORMAT_VERSION);
const storedOutcome = z.object({
  version,
  event: z.custom<SessionEvent>((event) => z.object({ type: z.string() }).safeParse(event).success),
  /** It is shown after the call with this id. Without one, it is shown at its time. */
  place: z.optional(z.string()),
  /** In milliseconds since the epoch. */
  at: z.number(),
  /** Its number in the event log of the host that stored it. */
  source: z.optional(z.object({ feedId: z.string(), number: z.number() })),
});
const storedWork = z.object({ version, isBusy: z.boolean(), messages: z.array(z.custom<Message>()) });

export type Outcome = Omit<z.infer<typeof storedOutcome>, 'version'>;

/** What would be cut off if the host were killed now: a turn, and the messages on their way. */
export type Work = Omit<z.infer<typeof storedWork>, 'version'>;

/** Oldest first. A broken line costs only itself. */
export function readOutcomes(sessionId: string): Outcome[] {
  const lines = Array.from(readLines(outcomesFile(sessionId)), ({ bytes }) => parseJsonIfAny(String(bytes)));
  return lines.flatMap((line) => storedOutcome.safeParse(line).data ?? []);
}

export function storeOutcome(sessionId: string, outcome: Outcome): void {
  makePrivateFolder(statePath('outcomes'));
  // The first newline ends a line that a full disk has cut short.
  const line = `\n${JSON.stringify({ version: FORMAT_VERSION, ...outcome })}\n`;
  appendFileSync(outcomesFile(sessionId), line, { mode: 0o600 });
}

export function storeWork(sessionId: string, work?: Work): void {
  if (!work?.isBusy && !work?.messages.length) rmSync(workFile(sessionId), { force: true });
  else writePrivateFile(workFile(sessionId), `${JSON.stringify({ version: FORMAT_VERSION, ...work })}\n`);
}

/** For a session whose host has gone: what came of the work that it left. */
export function outcomesOfLeftWork(sessionId: string): Outcome[] {
  const work = storedWork.safeParse(readJsonIfAny(workFile(sessionId))).data;
  if (!work) return [];
  const events = work.messages.map((message): SessionEvent => ({ type: 'message', message: lostWithHost(message) }));
  if (work.isBusy) events.unshift({ type: 'turn-end', outcome: { error: HOST_DIED }, messageIds: [] });
  return events.map((event) => ({ event, at: Date.now() }));
}

export function forgetOutcomes(sessionId: string): void {
  for (const file of [outcomesFile, workFile, format1File, lastTurnFile]) rmSync(file(sessionId), { force: true });
}

export function format1File(sessionId: string): string {
  return statePath('outcomes', `${sessionId}.json`);
}

function outcomesFile(sessionId: string): string {
  return statePath('outcomes', `${sessionId}.jsonl`);
}

function workFile(sessionId: string): string {
  return statePath('unfinished', `${sessionId}.work.json`);
}
