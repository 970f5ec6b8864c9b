import type { Card } from '../../../model/cards.ts';
import type { ConversationEvent, SessionEvent, StopReason, TurnOutcome } from '../../../model/events.ts';
import { hasEnded, type Task, type ToolCall } from '../../../model/tools.ts';

export interface ToolEntry {
  type: 'tool';
  call: ToolCall;
  /** What a running command has printed so far. */
  output: string;
  /** The calls of the subagent that this call started. */
  steps: ToolEntry[];
}

/** One row of the conversation. It is replaced when it changes, so an unchanged one need not be drawn again. */
export type Entry = Exclude<ConversationEvent, { type: 'tool' | 'tasks' }> | ToolEntry;

type Prose = Extract<Entry, { type: 'text' | 'thought' }>;

const STOP_NOTICES: Partial<Record<StopReason, string>> = {
  cancelled: 'Stopped.',
  refusal: 'Claude declined to go on.',
  max_tokens: 'The reply reached its length limit.',
};

/** What a session's events add up to. Each event takes the same time, however long the conversation is. */
export class Timeline {
  readonly entries: Entry[] = [];
  cards: Card[] = [];
  /** The cards whose explanation came after they did. */
  readonly explainedLate = new Set<string>();
  /** The reason for each message that was shown and that Claude never took up, by its id. */
  readonly returned = new Map<string, string>();
  tasks: Task[] = [];
  /** The row of each thing that has an id. A subagent's call is in the row of the call that started it. */
  readonly #rows = new Map<string, number>();
  /** The rows that more text may still join. */
  #open: Partial<Record<Prose['type'], number>> = {};

  add(event: SessionEvent): void {
    if (event.type === 'text' || event.type === 'thought') this.#write(event);
    else if (event.type === 'tool') this.#setCall(event.call);
    else if (event.type === 'tool-output')
      this.#changeCall(event.callId, (entry) => ({ ...entry, output: entry.output + event.data }));
    else if (event.type === 'compaction') this.entries[this.#rowFor(event.id)] = event;
    else if (event.type === 'tasks') this.tasks = event.tasks;
    else if (event.type === 'card') this.cards = [...this.#cardsBut(event.card.id), event.card];
    else if (event.type === 'card-text') this.#explain(event);
    else if (event.type === 'card-closed') this.#closeCard(event.cardId, event.outcome);
    else if (event.type === 'message-returned') this.returned.set(event.messageId, event.reason);
    else if (event.type === 'turn-end') this.#endTurn(event.outcome);
    else if (event.type === 'notice' && event.stored)
      this.entries[this.#rowFor(`stored ${event.stored.callId}`)] = event;
    else if (event.type === 'notice' && event.lostReplyTo)
      this.entries[this.#rowFor(`lost ${event.lostReplyTo} ${event.text}`)] = event;
    else if (event.type === 'notice' || event.type === 'user') this.entries.push(event);
  }

  /** The session has gone, and with it all that was under way. */
  close(): void {
    const stopped = ({ call, output, steps }: ToolEntry): ToolEntry => {
      return {
        type: 'tool',
        call: hasEnded(call) ? call : { ...call, status: 'failed' },
        output,
        steps: steps.map(stopped),
      };
    };
    this.cards = [];
    for (const [row, entry] of this.entries.entries())
      if (entry.type === 'tool' && !hasEnded(entry.call)) this.entries[row] = stopped(entry);
  }

  /** Whether the text that leads up to a card is the last thing said, and so stands right above it. */
  endsWith(explanation: string): boolean {
    const last = this.entries.findLast(({ type }) => type === 'text' || type === 'user');
    const ending = explanation.trim().split('\n').at(-1)?.slice(-40) ?? '';
    return last?.type === 'text' && last.text.trimEnd().endsWith(ending);
  }

  #write(piece: Prose): void {
    const row = this.#open[piece.type] ?? -1;
    const begun = this.entries[row];
    if (begun?.type === piece.type && begun.messageId === piece.messageId)
      this.entries[row] = { ...begun, text: begun.text + piece.text };
    else this.#open[piece.type] = this.entries.push(piece) - 1;
  }

  #setCall(call: ToolCall): void {
    if (this.#rows.has(call.id)) this.#changeCall(call.id, (entry) => ({ ...entry, call }));
    else this.#addCall({ type: 'tool', call, output: '', steps: [] });
  }

  #addCall(entry: ToolEntry): void {
    const row = this.#rows.get(entry.call.parentId ?? '') ?? -1;
    const parent = this.entries[row];
    if (parent?.type === 'tool') {
      this.entries[row] = { ...parent, steps: [...parent.steps, entry] };
      this.#rows.set(entry.call.id, row);
    } else {
      this.entries[this.#rowFor(entry.call.id)] = entry;
      this.#open = {};
    }
  }

  #changeCall(callId: string, change: (entry: ToolEntry) => ToolEntry): void {
    const row = this.#rows.get(callId) ?? -1;
    const entry = this.entries[row];
    if (entry?.type !== 'tool') return;
    this.entries[row] =
      entry.call.id === callId
        ? change(entry)
        : { ...entry, steps: entry.steps.map((step) => (step.call.id === callId ? change(step) : step)) };
  }

  #rowFor(id: string): number {
    const row = this.#rows.get(id) ?? this.entries.length;
    this.#rows.set(id, row);
    return row;
  }

  #cardsBut(cardId: string): Card[] {
    return this.cards.filter(({ id }) => id !== cardId);
  }

  #closeCard(cardId: string, outcome: string): void {
    this.cards = this.#cardsBut(cardId);
    // A page that joins just then gets the outcome both from the store and live.
    this.entries[this.#rowFor(`outcome ${cardId}`)] = { type: 'notice', level: 'info', text: outcome };
  }

  #explain({ cardId, explanation, isWhole }: Extract<SessionEvent, { type: 'card-text' }>): void {
    this.cards = this.cards.map((card) => {
      if (card.id !== cardId) return card;
      if (explanation !== card.explanation) this.explainedLate.add(cardId);
      return { ...card, explanation, warning: isWhole ? undefined : card.warning };
    });
  }

  #endTurn(outcome: TurnOutcome): void {
    const failed = 'error' in outcome;
    const text = failed ? outcome.error.message : STOP_NOTICES[outcome.stopReason];
    const last = this.entries.at(-1);
    if (text && !(last?.type === 'notice' && last.text === text))
      this.entries.push({ type: 'notice', level: failed ? 'error' : 'info', text });
  }
}
