import { randomUUID } from 'node:crypto';
import type { Viewer } from '../../host/client/viewer.ts';
import { hasCode, messageOf } from '../../lib/errors.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { pending, Serial } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import { problemOf, type TurnOutcome } from '../../model/outcomes.ts';
import { askCard } from '../cards/ask-card.ts';
import { terminalSize } from '../tty/raw-terminal.ts';
import { painterFor } from '../tty/style.ts';
import { ConversationPrinter, USER_PROMPT } from './conversation-printer.ts';
import { LineConsole } from './line-console.ts';

export interface ChatOptions {
  viewer: Viewer;
  /** Is called for the first message after the host has gone. */
  rejoin(): Promise<Viewer>;
  firstPrompt?: string;
  /** Asked at the end of each turn. */
  isOver?(): boolean;
}

/** A conversation on a terminal, line by line. */
export class Chat {
  /** Whether there is a conversation to come back to. */
  hasConversation = false;
  readonly #options: ChatOptions;
  readonly #lifetime: Lifetime;
  readonly #paint = painterFor(process.stdout);
  readonly #console: LineConsole;
  readonly #printer: ConversationPrinter;
  readonly #over = pending();
  /** The open cards, each with the means to withdraw it. They are asked one at a time. */
  readonly #cards = new Map<string, AbortController>();
  readonly #asking = new Serial();
  readonly #sending = new Serial();
  /** Messages that were typed here and did not have to wait, so that their line stands where it belongs. */
  readonly #inPlace = new Set<string | undefined>();
  #viewer: Viewer | undefined;
  #working = false;

  constructor(options: ChatOptions, lifetime: Lifetime) {
    this.#options = options;
    this.#lifetime = lifetime;
    this.#console = new LineConsole({
      message: (text) => this.#send(text),
      interrupt: () => (this.#working || this.#cards.size > 0 ? this.#viewer?.cancel() : this.#over.resolve()),
      end: () => this.#over.resolve(),
    });
    lifetime.onEnd(() => this.#console.close());
    const write = (text: string): void => this.#console.write(text);
    this.#printer = new ConversationPrinter({ reply: write, aside: write, paint: this.#paint });
  }

  /** Resolves when the user leaves. */
  async run(): Promise<void> {
    await this.#sending.run(async () => {
      const { viewer } = this.#options;
      await viewer.replay((event) => this.#show(event));
      this.#follow(viewer);
    });
    const { firstPrompt } = this.#options;
    if (firstPrompt) {
      this.#show({ type: 'user', text: firstPrompt });
      this.#send(firstPrompt);
    }
    await this.#over.promise;
    this.#console.close();
  }

  #follow(viewer: Viewer): void {
    this.#viewer = viewer;
    this.#working = viewer.status.state === 'working';
    this.#updatePrompt();
    viewer.follow((event) => this.#handle(event, viewer)).then(() => this.#loseHost(), this.#over.reject);
  }

  #loseHost(): void {
    if (this.#lifetime.ended) return;
    this.#viewer = undefined;
    this.#working = false;
    for (const card of this.#cards.values()) card.abort();
    this.#cards.clear();
    this.#printer.notice('The session has ended. Send a message to go on with the conversation.', 'warning');
    this.#updatePrompt();
  }

  #send(text: string): void {
    const id = randomUUID();
    if (this.#working) this.#printer.notice('Queued. It is shown again when Claude has taken it.');
    else this.#inPlace.add(id);
    this.#working = true;
    this.#updatePrompt();
    this.#sending
      .run(async () => {
        if (!this.#viewer) this.#follow(await this.#options.rejoin());
        await this.#viewer?.steer([{ type: 'text', text }], id);
        this.hasConversation = true;
      })
      .catch((error: unknown) => {
        this.#working = this.#viewer?.status.state === 'working';
        this.#printer.notice(messageOf(error), 'error');
        this.#updatePrompt();
      });
  }

  #handle(event: SessionEvent, viewer: Viewer): void {
    if (event.type === 'card-closed') this.#withdraw(event.cardId);
    if (event.type !== 'user' || !this.#inPlace.delete(event.messageId)) this.#show(event);
    if (event.type === 'status') this.#working = event.status.state === 'working';
    if (event.type === 'card') this.#raise(event.card, viewer);
    if (event.type === 'turn-end') this.#endTurn(event.outcome);
    this.#updatePrompt();
  }

  #show(event: SessionEvent): void {
    this.hasConversation ||= event.type === 'user';
    this.#printer.print(event);
  }

  #endTurn(outcome: TurnOutcome): void {
    this.#working = this.#viewer?.status.state === 'working';
    const problem = problemOf(outcome);
    if (problem) this.#printer.notice(problem, 'error' in outcome ? 'error' : 'warning');
    if (this.#options.isOver?.()) this.#over.resolve();
  }

  #raise(card: Card, viewer: Viewer): void {
    const withdrawal = new AbortController();
    const { signal } = withdrawal;
    this.#cards.set(card.id, withdrawal);
    this.#asking
      .run(() => this.#answer(card, viewer, signal))
      .catch((error: unknown) => {
        if (signal.aborted || hasCode(error, 'already-answered', 'host-lost')) return;
        this.#printer.notice(messageOf(error), 'error');
        viewer.abstain(card.id);
      });
  }

  async #answer(card: Card, viewer: Viewer, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      this.#printer.aside('\n');
      const reply = await askCard(card, {
        ask: (prompt) => this.#console.ask(prompt, signal),
        print: (text) => this.#printer.aside(text),
        signal,
      });
      try {
        await viewer.reply(card.id, reply);
        return;
      } catch (error) {
        if (!hasCode(error, 'invalid-input')) throw error;
        this.#printer.notice(messageOf(error), 'error');
      }
    }
  }

  #withdraw(cardId: string): void {
    this.#cards.get(cardId)?.abort();
    this.#cards.delete(cardId);
  }

  #updatePrompt(): void {
    const activity = this.#printer.activity(this.#viewer?.status ?? {}, terminalSize().cols - 22);
    const status = this.#working ? `${this.#paint('dim', `${activity} (Ctrl+C cancels)`)}\n` : '';
    this.#console.setPrompt(status + this.#paint('bold', USER_PROMPT));
  }
}
