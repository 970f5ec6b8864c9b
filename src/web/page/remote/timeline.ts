import type { Card } from '../../../model/cards.ts';
import type { ConversationEvent, SessionEvent } from '../../../model/events.ts';
import type { Message } from '../../../model/messages.ts';
import { describeCardOutcome, problemOf, type TurnOutcome, warningOf } from '../../../model/outcomes.ts';
import { hasEnded, type Task, type ToolCall } from '../../../model/tools.ts';

type Words = Extract<ConversationEvent, { type: 'subagent-text' }>;

export interface ToolEntry {
  type: 'tool';
  call: ToolCall;
  /** What a running command has printed so far. */
  output: string;
  /** The calls and words of the subagent that this call started. */
  steps: (ToolEntry | Words)[];
}

/** One row of the conversation. It is replaced when it changes, so an unchanged one need not be drawn again. */
export type Entry = Exclude<ConversationEvent, { type: 'tool' | 'tasks' | 'subagent-text' }> | ToolEntry;

export type UserEntry = Extract<Entry, { type: 'user' }>;

type Prose = Extract<Entry, { type: 'text' | 'thought' }>;

/** What a session's events add up to. Each event takes the same time, however long the conversation is. */
export class Timeline {
  readonly entries: Entry[] = [];
  cards: Card[] = [];
  /** The cards whose explanation came after they did. */
  readonly explainedLate = new Set<string>();
  /** The last state of each message, by its id. */
  readonly messages = new Map<string, Message>();
  tasks: Task[] = [];
  /** What Claude Code says while it makes a request again. */
  retry: string | undefined;
  /** The row of each thing that has an id. A subagent's call is in the row of the call that started it. */
  readonly #rows = new Map<string, number>();
  /** The rows that more text may still join. */
  #open: Partial<Record<Prose['type'], number>> = {};

  /** `isOthers` for a card that another viewer has answered. */
  add(event: SessionEvent, isOthers = false): void {
    if (['text', 'thought', 'tool', 'notice', 'turn-end'].includes(event.type)) this.retry = undefined;
    if (event.type === 'notice' && event.isRetry) this.retry = event.text;
    else if (event.type === 'text' || event.type === 'thought') this.#write(event);
    else if (event.type === 'subagent-text') this.#writeUnderCall(event);
    else if (event.type === 'tool') this.#setCall(event.call);
    else if (event.type === 'tool-output')
      this.#changeCall(event.callId, (entry) => ({ ...entry, output: entry.output + event.data }));
    else if (event.type === 'compaction') this.entries[this.#rowFor(event.id)] = event;
    else if (event.type === 'tasks') this.tasks = event.tasks;
    else if (event.type === 'card') this.cards = [...this.#cardsBut(event.card.id), event.card];
    else if (event.type === 'card-text') this.#explain(event);
    else if (event.type === 'card-closed') this.#closeCard(event, isOthers);
    else if (event.type === 'message') this.#setMessage(event.message);
    else if (event.type === 'turn-end') this.#endTurn(event.outcome);
    else if (event.type === 'notice' || event.type === 'user') this.entries.push(event);
  }

  /** The session has gone, and with it all that was under way. */
  close(): void {
    const stopped = ({ call, output, steps }: ToolEntry): ToolEntry => {
      return {
        type: 'tool',
        call: hasEnded(call) ? call : { ...call, status: 'failed' },
        output,
        steps: steps.map((step) => (step.type === 'tool' ? stopped(step) : step)),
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

  #writeUnderCall(piece: Words): void {
    const row = this.#rows.get(piece.parentId) ?? -1;
    const parent = this.entries[row];
    if (parent?.type !== 'tool') return;
    const steps = [...parent.steps];
    const at = steps.findLastIndex((step) => step.type !== 'tool' && step.messageId === piece.messageId);
    const begun = steps[at];
    if (begun?.type === 'subagent-text') steps[at] = { ...begun, text: begun.text + piece.text };
    else steps.push(piece);
    this.entries[row] = { ...parent, steps };
  }

  /** The warning about a lost message is emptied if Claude takes that after all. */
  #setMessage(message: Message): void {
    const text = warningOf(message) ?? '';
    const key = `message ${message.id}`;
    this.messages.set(message.id, message);
    if (text || this.#rows.has(key)) this.entries[this.#rowFor(key)] = { type: 'notice', level: 'warning', text };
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
        : {
            ...entry,
            steps: entry.steps.map((step) => (step.type === 'tool' && step.call.id === callId ? change(step) : step)),
          };
  }

  #rowFor(id: string): number {
    const row = this.#rows.get(id) ?? this.entries.length;
    this.#rows.set(id, row);
    return row;
  }

  #cardsBut(cardId: string): Card[] {
    return this.cards.filter(({ id }) => id !== cardId);
  }

  #closeCard({ cardId, outcome }: Extract<SessionEvent, { type: 'card-closed' }>, isOthers: boolean): void {
    this.cards = this.#cardsBut(cardId);
    const text = `${isOthers ? 'From another viewer: ' : ''}${describeCardOutcome(outcome)}`;
    this.entries.push({ type: 'notice', level: 'info', text });
  }

  #explain({ cardId, explanation, isWhole }: Extract<SessionEvent, { type: 'card-text' }>): void {
    this.cards = this.cards.map((card) => {
      if (card.id !== cardId) return card;
      if (explanation !== card.explanation) this.explainedLate.add(cardId);
      return { ...card, explanation, warning: isWhole ? undefined : card.warning };
    });
  }

  #endTurn(outcome: TurnOutcome): void {
    const text = problemOf(outcome);
    if (text) this.entries.push({ type: 'notice', level: 'error' in outcome ? 'error' : 'info', text });
  }
}
