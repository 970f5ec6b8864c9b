import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { readJsonIfAny } from '../lib/files.ts';
import type { SessionEvent } from '../model/events.ts';
import { lastTurnFile } from './last-turn.ts';
import { format1File, type Outcome } from './outcomes.ts';

// Format 1 of `outcomes/` and `unfinished/` has sentences in place of values, and no times.

/** A transcript tells of these ends itself. */
const STOPS = ['Cancelled.', 'The model refused to go on.', 'The reply was cut off at the token limit.'];

const answer = z.object({
  question: z.string(),
  project: z.optional(z.string()),
  picked: z.array(z.string()),
  text: z.optional(z.string()),
});
const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('card-closed'), outcome: z.string() }),
  z.object({ type: z.literal('message-returned'), messageId: z.string(), reason: z.string() }),
  z.object({
    type: z.literal('notice'),
    level: z.enum(['info', 'warning']),
    text: z.string(),
    stored: z.optional(z.object({ callId: z.string(), answers: z.array(answer) })),
    lostReplyTo: z.optional(z.string()),
  }),
]);
const outcomes = z.object({ version: z.literal(1), outcomes: z.array(z.object({ place: z.string(), event })) });
const lastTurn = z.object({ version: z.literal(1), problem: z.string() });

export function readFormat1(sessionId: string): Outcome[] {
  const stored = outcomes.safeParse(readJsonIfAny(format1File(sessionId))).data?.outcomes ?? [];
  const read = stored.map(({ place, event }): Outcome => ({ place: place || undefined, at: 0, event: asEvent(event) }));
  const message = lastTurn.safeParse(readJsonIfAny(lastTurnFile(sessionId))).data?.problem;
  if (message === undefined || STOPS.includes(message)) return read;
  const outcome = { error: { code: 'claude-failed', message } } as const;
  return [...read, { at: Date.now(), event: { type: 'turn-end', outcome, messageIds: [] } }];
}

/** The places of a user's message. The last call before it, where that was known, tells apart those that read the same. */
export function messagePlaces(text: string, lastCallId: string): string[] {
  const digest = createHash('sha256').update(text.trim()).digest('base64url').slice(0, 16);
  return [`${lastCallId} ${digest}`, ` ${digest}`];
}

function asEvent(stored: z.infer<typeof event>): SessionEvent {
  if (stored.type === 'notice') return stored;
  if (stored.type === 'card-closed') return { type: 'notice', level: 'info', text: stored.outcome };
  // Its text is only in the browser that sent it.
  const setback = { type: 'rejected', words: stored.reason } as const;
  return { type: 'message', message: { id: stored.messageId, text: '', state: 'returned', setback } };
}
