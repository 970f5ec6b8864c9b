import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { readJsonIfAny, statePath } from '../lib/files.ts';
import type { SessionEvent } from '../model/events.ts';
import type { StopReason } from '../model/outcomes.ts';

// Format 1 has sentences in place of values, no times, and a session's choices and last turn in files of their own.

const STOPS: Partial<Record<string, StopReason>> = {
  'Cancelled.': 'cancelled',
  'The model refused to go on.': 'refusal',
  'The reply was cut off at the token limit.': 'max_tokens',
};
const HOST_DIED = 'Its host process died in mid-turn.';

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

const choices = z.object({
  version: z.literal(1),
  at: z.number(),
  choices: z.object({ model: z.optional(z.string()), effort: z.optional(z.string()), fast: z.optional(z.boolean()) }),
});

export function format1Files(sessionId: string): { choices: string; lastTurn: string } {
  return { choices: statePath('choices', `${sessionId}.json`), lastTurn: statePath('unfinished', `${sessionId}.json`) };
}

/** The fields of a session's record that were stored beside it. */
export function readFormat1Record(sessionId: string): object {
  const files = format1Files(sessionId);
  const chosen = choices.safeParse(readJsonIfAny(files.choices)).data;
  const message = lastTurn.safeParse(readJsonIfAny(files.lastTurn)).data?.problem;
  const stopReason = STOPS[message ?? ''];
  const outcome = stopReason ? { stopReason } : { error: { code: 'claude-failed', message } };
  return {
    choices: chosen && { ...chosen.choices, at: chosen.at },
    lastTurn: message && { outcome, unsent: [] },
    work: message?.startsWith(HOST_DIED) ? { activity: { type: 'working', about: '' }, messages: [] } : undefined,
  };
}

export function readFormat1Outcomes(path: string): { place?: string; at: number; event: SessionEvent }[] {
  const stored = outcomes.safeParse(readJsonIfAny(path)).data?.outcomes ?? [];
  return stored.map(({ place, event }) => ({ place: place || undefined, at: 0, event: asEvent(event) }));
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
