import { RECORD_DUE_MS, RECORD_STALLED_MS } from '../../claude/timing.ts';
import { isTaskTool } from '../../claude/tools/tasks.ts';
import type { Card } from '../../model/cards.ts';
import type { StreamEnd } from '../conversation/claudes-words.ts';
import type { Conversation } from '../conversation/conversation.ts';

/** Any wait has its card within 2 s. This leaves time to raise it. */
export const CARD_LIMIT_MS = 1850;
/** But a question's or a plan's text matters most, and each ends its message. */
const EXPLAINED_CARD_LIMIT_MS = 60_000;

export const MAY_STILL_BE_WRITING =
  'Claude may still be writing its message, so some of its explanation may be missing. It is shown as it comes.';

/** What is known of the text before a wait. Times are on the clock of `performance.now()`. */
export interface TextFacts {
  kind: Card['kind'];
  since: number;
  /** The transcript has the call itself, and so all that came before it. The end of the file is no such sign. */
  isRecorded: boolean;
  streamEnd: StreamEnd | undefined;
  /** The transcript lacks even what came before this reply. */
  isTranscriptBehind: boolean;
}

/** `whole`: the text has gone out. `overdue`: the card can wait no longer, and has to say so. */
export type TextState = 'awaited' | 'whole' | 'overdue';

export function textState(facts: TextFacts, now: number): TextState {
  const { kind, since, isRecorded, streamEnd } = facts;
  if (isRecorded || (streamEnd && now - streamEnd.at >= patienceForRecord(facts, streamEnd))) return 'whole';
  const limit = kind === 'question' || kind === 'plan' ? EXPLAINED_CARD_LIMIT_MS : CARD_LIMIT_MS;
  return now - since < limit ? 'awaited' : 'overdue';
}

/** For how long after the stream's end the record is still worth waiting for. */
function patienceForRecord({ kind, isTranscriptBehind }: TextFacts, { isAfterCall }: StreamEnd): number {
  // A permission's dialog can hold up the record. That of a question or a plan does not, and theirs has the thinking.
  if (isAfterCall && kind !== 'question' && kind !== 'plan') return 0;
  // A call that came after the end may be from a retry, whose text is not streamed.
  return isTranscriptBehind ? RECORD_DUE_MS : RECORD_STALLED_MS;
}

/** The text that one wait's card follows. */
export class TextBefore {
  readonly #conversation: Conversation;
  readonly #kind: Card['kind'];
  readonly #agentId: string | undefined;
  readonly #since = performance.now();

  constructor(conversation: Conversation, kind: Card['kind'], agentId?: string) {
    this.#conversation = conversation;
    this.#kind = kind;
    this.#agentId = agentId;
  }

  get explanation(): string {
    return this.#conversation.explanation(this.#agentId);
  }

  /** Sends out all that has come. `callIds` are the calls that wait, or `undefined` while they are not known. */
  state(callIds: string[] | undefined): TextState {
    const conversation = this.#conversation;
    const { calls, words } = conversation;
    conversation.transcripts.read();
    // A subagent's text is not streamed.
    const isStreamed = !this.#agentId;
    if (isStreamed) conversation.hurryText();
    const facts = {
      kind: callIds ? this.#kind : 'permission',
      since: this.#since,
      isRecorded: !!callIds?.every((id) => calls.get(id) || isTaskTool(calls.attemptOf(id)?.name ?? '')),
      streamEnd: isStreamed && callIds ? words.streamEnd : undefined,
      isTranscriptBehind: words.isTranscriptStalled || conversation.awaitsEcho,
    };
    return textState(facts, performance.now());
  }
}
