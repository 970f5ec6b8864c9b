import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import type { SessionEvent } from '../model/events.ts';

// A transcript does not say what the user chose on a card, that a stored answer spared them one, or that Claude let go
// of a message.

const FORMAT_VERSION = 1;
/** The file is rewritten for each one. */
const MAX_KEPT = 500;

/** The place of what belongs to no call and no message. */
export const START = '';

const answer = z.object({
  question: z.string(),
  project: z.optional(z.string()),
  picked: z.array(z.string()),
  text: z.optional(z.string()),
});
const outcome = z.object({
  /** What it is shown after: a call's id, a `messagePlace`, or `START`. */
  place: z.string(),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.literal('card-closed'), cardId: z.string(), outcome: z.string() }),
    z.object({ type: z.literal('message-returned'), messageId: z.string(), reason: z.string() }),
    z.object({
      type: z.literal('notice'),
      level: z.enum(['info', 'warning']),
      text: z.string(),
      stored: z.optional(z.object({ callId: z.string(), answers: z.array(answer) })),
      lostReplyTo: z.optional(z.string()),
    }),
  ]),
});
const file = z.object({ version: z.literal(FORMAT_VERSION), outcomes: z.array(outcome) });

export type Outcome = z.infer<typeof outcome>;

/** A user's message has no id in a replay. The last call before it, if known, tells apart those that read the same. */
export function messagePlace(text: string, lastCallId = ''): string {
  return `${lastCallId} ${createHash('sha256').update(text.trim()).digest('base64url').slice(0, 16)}`;
}

/** By their place, oldest first. */
export function readOutcomes(sessionId: string): Map<string, SessionEvent[]> {
  const byPlace = new Map<string, SessionEvent[]>();
  for (const { place, event } of read(sessionId)) byPlace.set(place, [...(byPlace.get(place) ?? []), event]);
  return byPlace;
}

export function storeOutcome(sessionId: string, added: Outcome): void {
  const outcomes = [...read(sessionId), added].slice(-MAX_KEPT);
  writePrivateFile(fileOf(sessionId), `${JSON.stringify({ version: FORMAT_VERSION, outcomes })}\n`);
}

export function forgetOutcomes(sessionId: string): void {
  rmSync(fileOf(sessionId), { force: true });
}

function read(sessionId: string): Outcome[] {
  return file.safeParse(readJsonIfAny(fileOf(sessionId))).data?.outcomes ?? [];
}

function fileOf(sessionId: string): string {
  return statePath('outcomes', `${sessionId}.json`);
}
