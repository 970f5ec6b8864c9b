import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readJsonIfAny, writePrivateFile } from '../lib/files.ts';
import { statePath } from '../lib/paths.ts';
import type { SessionEvent } from '../model/events.ts';

// A transcript does not say what the user chose on a card, or that a stored answer spared them one.

const FORMAT_VERSION = 1;
/** The file is rewritten for each one. */
const MAX_KEPT = 500;

const answer = z.object({
  question: z.string(),
  project: z.optional(z.string()),
  picked: z.array(z.string()),
  text: z.optional(z.string()),
});
const outcome = z.object({
  /** The call that it is shown after. */
  callId: z.string(),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.literal('card-closed'), cardId: z.string(), outcome: z.string() }),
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

/** By the call that they are shown after, oldest first. */
export function readOutcomes(sessionId: string): Map<string, SessionEvent[]> {
  const byCall = new Map<string, SessionEvent[]>();
  for (const { callId, event } of read(sessionId)) byCall.set(callId, [...(byCall.get(callId) ?? []), event]);
  return byCall;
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
