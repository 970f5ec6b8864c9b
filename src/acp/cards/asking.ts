import { setTimeout as sleep } from 'node:timers/promises';
import type { SendRequestOptions, SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { log } from '../../lib/log.ts';
import { pending } from '../../lib/waiting.ts';
import type { Card, PlanCard } from '../../model/cards.ts';
import { type CardOutcome, describeCardOutcome } from '../../model/outcomes.ts';
import type { Client } from '../client.ts';
import type { ToolCalls } from '../updates/tool-calls.ts';

/**
 * A client that stops a turn may dismiss its cards just before it sends `session/cancel`, and agent-shell follows each
 * refusal with one. Claude must not go on from the refusal in between.
 */
const CANCEL_FOLLOWS_MS = 200;

/** One session in one client, as far as a card needs it. */
export interface Stage {
  sessionId: string;
  client: Client;
  calls: ToolCalls;
  send(updates: SessionUpdate[]): void;
  /** Puts a line of ours into the conversation. */
  say(text: string): void;
  turn: OwnTurn;
}

/** The turn that this client's `session/prompt` waits for, as far as a card can affect it. */
export interface OwnTurn {
  isRunning(): boolean;
  /** No other prompt of this client's is queued behind it. */
  isLast(): boolean;
  cancel(): void;
  /** Answers the plan's card so that it ends here, and goes on with the plan in an empty context. */
  startFresh(card: PlanCard): Promise<void>;
}

/** One card on its way to an answer. */
export interface Asking<Kind extends Card = Card> extends Stage {
  card: Kind;
  /** Aborts when the card closes. `outcomeOf` tells how. */
  signal: AbortSignal;
}

/** A `dismissal` is no answer at all. */
export type ResponseKind = 'answer' | 'refusal' | 'dismissal';

/**
 * Sends a request that is withdrawn when the card closes. Gives `undefined` then, and where the client fails on it.
 * Not every client can take a request back, so an answer that comes too late is told what came first.
 */
export async function requestWhileOpen<Response>(
  { signal, say, card }: Asking,
  send: (options: SendRequestOptions) => Promise<Response>,
  kindOf: (response: Response) => ResponseKind,
): Promise<Response | undefined> {
  if (signal.aborted) return undefined;
  const withdrawn = pending<undefined>();
  const withdraw = (): void => withdrawn.resolve(undefined);
  signal.addEventListener('abort', withdraw);
  const answered = send({ cancellationSignal: signal })
    .then(async (response) => {
      const kind = kindOf(response);
      if (kind !== 'answer') await sleep(CANCEL_FOLLOWS_MS);
      const isPartOfCancel = kind === 'dismissal' || (kind === 'refusal' && outcomeOf(signal)?.type === 'cancelled');
      if (signal.aborted && !isPartOfCancel) say(alreadyAnswered(card, closingWords(signal)));
      return response;
    })
    .catch(() => {
      if (!signal.aborted) log.info(`the client failed on a ${card.kind} card`);
      return undefined;
    });
  const response = await Promise.race([answered, withdrawn.promise]);
  signal.removeEventListener('abort', withdraw);
  return response;
}

/** Unset for a card that is open, or that was only taken from this client. */
function outcomeOf({ reason }: AbortSignal): CardOutcome | undefined {
  return (reason as { outcome?: CardOutcome } | undefined)?.outcome;
}

/** Why a card has gone from this client. */
export function closingWords(signal: AbortSignal): string {
  const outcome = outcomeOf(signal);
  return outcome ? describeCardOutcome(outcome) : 'The session was loaded again.';
}

export function alreadyAnswered(card: Card, outcome: string): string {
  return `"${card.title}" was already answered, so your answer was not used. ${outcome}`;
}

/** What a person must know before answering, ahead of the card's own content. */
export function cautions({ askedBy, explanation, warning }: Card): string[] {
  // A subagent's text is folded away under its call, or in another session.
  const asker = `Asked by the subagent "${askedBy}"${explanation ? `, which wrote:\n\n${explanation}` : '.'}`;
  return [askedBy && asker, warning && `Warning: ${warning}`].flatMap((line) => line || []);
}
